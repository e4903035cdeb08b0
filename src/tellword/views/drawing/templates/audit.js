// The audit's lists of stories and findings. The address holds the filters, so Back restores them.
const FILTERS = ["search", "verdict", "label", "field", "kind"];

// Shows the first of some items. An item's card is made when it is first needed.
class List {
  constructor({ list, more, status, first, noun, made }) {
    Object.assign(this, { list, more, status, first, noun, made });
    more.addEventListener("click", () => {
      const next = this.items[this.limit];
      this.show(this.items, this.limit + 50);
      next.card.querySelector("summary").focus();
    });
    whilePrinting(() => {
      const { items, limit } = this;
      this.show(items, Infinity);
      return () => this.show(items, limit);
    });
  }

  cardOf(item) {
    if (!item.card) {
      const template = document.createElement("template");
      template.innerHTML = item.html; // Its text was escaped when the page was written.
      item.card = template.content.firstElementChild;
      this.made?.(item.card, item);
    }
    return item.card;
  }

  show(items, limit = this.first) {
    Object.assign(this, { items, limit });
    const cards = items.slice(0, limit).map((item) => this.cardOf(item));
    this.list.replaceChildren(...cards);
    this.more.hidden = cards.length === items.length;
    this.status.textContent = items.length ? `Showing ${cards.length} of ${items.length}.` : `No ${this.noun} matches.`;
  }
}

function storyList(data) {
  const marks = new Marks(data);
  const cards = all(".story");
  cards.forEach((card, place) => marks.addTo((data.stories[place].card = card), data.stories[place]));
  const list = new List({
    list: byId("story-list"), more: byId("more-stories"), status: byId("story-status"),
    first: cards.length, noun: "story", made: (card, story) => marks.addTo(card, story),
  });
  list.show(data.stories);
  return list;
}

function passes({ line, kind, fields }) {
  const own = { verdict: [line.verdict], label: [line.label], field: fields, kind: [kind] };
  return Object.entries(own).every(([name, values]) => !byId(name).value || values.includes(byId(name).value));
}

function filter(data, list) {
  const terms = termsOf(byId("search").value);
  const { found, best } = search(data.findings, terms);
  const shown = found.filter(passes);
  list.made = (card, finding) => {
    showTerms(card, finding, terms);
    card.open = terms.length > 0 && shown.indexOf(finding) < 5;
  };
  for (const finding of data.findings) if (finding.card) list.made(finding.card, finding);
  list.show(shown);

  const said = [];
  const isAbsent = terms.length > 0 && best < LEANS;
  if (isAbsent) {
    const scope = data.is_whole ? "finding" : "finding on this page";
    const words = `“${terms.join(" ")}”`;
    said.push(best === TESTED ? `${words} leads no ${scope}.` : `${words} is in no ${scope}.`);
    if (best === PART) said.push("The findings below have it as part of a word.");
  }
  if (terms.length && found.length > shown.length) said.push(`The filters hide ${found.length - shown.length} of the matches.`);
  if (isAbsent) said.push("To see its rows and classes, run:");
  byId("absent").textContent = said.join(" ");
  byId("inspect").hidden = !isAbsent;
  byId("inspect").querySelector("code").textContent = inspectCommand(data.inspect, terms);
}

function start(data) {
  const titles = new Map(data.stories.map((story) => [story.id, story.title]));
  for (const finding of data.findings) finding.storyTitle = titles.get(finding.line.story) ?? "";
  const stories = data.stories.length ? storyList(data) : null;
  const findings = new List({ list: byId("finding-list"), more: byId("more"), status: byId("status"), first: 12, noun: "finding" });
  const setFilters = (query) => {
    for (const name of FILTERS) byId(name).value = new URLSearchParams(query).get(name) ?? "";
    filter(data, findings);
  };
  for (const name of FILTERS) {
    byId(name).addEventListener("input", () => {
      filter(data, findings);
      const query = new URLSearchParams(FILTERS.map((own) => [own, byId(own).value]).filter(([, value]) => value));
      try {
        history.replaceState(null, "", `#findings?${query}`);
      } catch {} // A notebook's frame has no address of its own.
    });
  }
  locate = (address) => {
    const [name, query] = address.split("?");
    if (!name || name === "findings") setFilters(query);
    const finding = data.findings.find(({ line }) => line.id === name || line.merged.includes(name));
    if (finding) {
      setFilters({ search: finding.line.id });
      return finding.card;
    }
    const place = data.stories.findIndex((story) => story.id === name);
    if (place >= 0 && place >= stories.limit) stories.show(data.stories, place + 1);
    return byId(name);
  };
  setFilters();
  revealAddressed();
}

// A large audit's data is deflated, to keep the page under 2 MB.
const packed = byId("data").textContent;
if (packed.startsWith("{")) start(JSON.parse(packed));
else {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json().then(start);
}
