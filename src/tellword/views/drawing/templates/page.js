// What every page does: copying commands, opening what an address names, phones and printing.
const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function download(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = name;
  link.click();
}

function reveal(element) {
  for (let own = element; own; own = own.parentElement) {
    if (own.tagName === "DETAILS") own.open = true;
  }
  element.scrollIntoView();
  const start = element.querySelector(":scope > summary") ?? element;
  if (start.tabIndex < 0) start.tabIndex = -1;
  start.focus({ preventScroll: true });
}

let locate = byId; // A page that makes its cards late puts its own way to find them here.

function revealAddressed() {
  const name = location.hash.slice(1);
  const element = locate(name);
  const notice = byId("unknown");
  if (notice) {
    notice.hidden = Boolean(element) || !name;
    notice.textContent = `Nothing on this page has the id “${name}”. It may be from another run.`;
  }
  if (element) reveal(element);
  else if (name) notice?.scrollIntoView();
}

// In a notebook's frame, a plain link would load the notebook itself.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  location.hash = link.getAttribute("href");
  revealAddressed();
});

document.addEventListener("click", async (event) => {
  const button = event.target.closest(".copy");
  if (!button) return;
  const code = button.previousElementSibling;
  getSelection().selectAllChildren(code);
  let copied = document.execCommand("copy"); // A file or a notebook's frame may lack the newer way.
  if (!copied) copied = await navigator.clipboard?.writeText(code.textContent).then(() => true, () => false);
  button.textContent = copied ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), 2000);
});

// On a phone, each row of a wide table becomes a block in which every cell shows its column's name.
for (const table of all("table")) {
  const names = all("tr:first-child > *", table).map((cell) => cell.textContent);
  if (names.length < 4) continue;
  table.classList.add("wide");
  for (const cell of all("td", table)) cell.dataset.name = names[cell.cellIndex];
}

// `prepare` runs before printing, and returns what undoes it.
function whilePrinting(prepare) {
  let undo = null;
  let isBetween = false;
  const change = (isPrinting) => {
    if (isPrinting) undo ??= prepare();
    else {
      undo?.();
      undo = null;
    }
  };
  // Between these two events, Chromium may report that the page is no longer being printed.
  addEventListener("beforeprint", () => change((isBetween = true)));
  addEventListener("afterprint", () => change((isBetween = false)));
  matchMedia("print").addEventListener("change", (event) => change(event.matches || isBetween));
}

whilePrinting(() => {
  const opened = all("details:not([open]):not(.brief)");
  for (const details of opened) details.open = true;
  return () => opened.forEach((details) => (details.open = false));
});

addEventListener("hashchange", revealAddressed);
revealAddressed();
