const form = document.getElementById("quiz");
const judge = document.getElementById("judge");
const questions = [...form.querySelectorAll(".question")];
const bar = form.querySelector(".saving");
const warning = document.getElementById("unanswered");
const resume = document.getElementById("resume");
const slot = "tellword-quiz-" + form.dataset.quiz;

function sheet() {
  const answers = questions.map((question) => {
    const chosen = question.querySelector(":checked");
    return chosen && Number(chosen.value);
  });
  return { format: 1, quiz: form.dataset.quiz, judge: judge.value.trim(), answers };
}

function count() {
  const done = sheet().answers.filter((answer) => answer !== null).length;
  document.getElementById("progress").textContent = `${done} of ${questions.length} answered`;
}

// A browser that forbids storage just keeps no draft.
function withStorage(work) {
  try { work(); } catch {}
}

function restore(draft) {
  judge.value = draft.judge;
  draft.answers.forEach((answer, place) => {
    if (answer !== null) questions[place].querySelectorAll("input")[answer].checked = true;
  });
  resume.hidden = true;
  count();
}

// A reload brings a draft back. A new tab only offers it, so that the next judge starts blind.
withStorage(() => {
  const [own, left] = [sessionStorage, localStorage].map((storage) => JSON.parse(storage.getItem(slot)));
  if (own) restore(own);
  else if (left) {
    resume.textContent = `Go on with the unsaved answers of ${left.judge || "the last judge"}`;
    resume.hidden = false;
    resume.addEventListener("click", () => restore(left));
  }
});
count();

// The second click of a double click must not confirm the warning that the first one raised.
document.getElementById("save").addEventListener("click", (event) => {
  if (event.detail > 1) event.preventDefault();
});

form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.type === "radio") event.preventDefault();
});

// A browser does not scroll to what is in the window already, even if the save bar covers it.
form.addEventListener("focusin", ({ target }) => {
  const isCovered = target.getBoundingClientRect().bottom > bar.getBoundingClientRect().top;
  if (target.type === "radio" && isCovered) target.scrollIntoView({ block: "center" });
});

form.addEventListener("input", () => {
  warning.hidden = true;
  count();
  withStorage(() => [sessionStorage, localStorage].forEach((storage) => storage.setItem(slot, JSON.stringify(sheet()))));
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const open = questions.filter((question) => !question.querySelector(":checked"));
  // Focus leaves the button and Enter does nothing in a question, so a second press saves nothing.
  if (open.length && warning.hidden) {
    warning.textContent = `Not saved: ${open.length} of ${questions.length} lines have no answer. Answer them, or save again to leave them out.`;
    warning.hidden = false;
    open[0].querySelector("input").focus();
    return;
  }
  warning.hidden = true;
  withStorage(() => localStorage.removeItem(slot));
  download(`answers-${judge.value.trim().replace(/[^\p{L}\p{N}]+/gu, "-")}.json`, JSON.stringify(sheet()));
});
