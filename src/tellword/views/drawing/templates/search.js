// Finds the findings that hold some words, and shows those words in use.
const LEANS = 3, TESTED = 2, PART = 1; // How well a term matches a finding.
const fold = (text) => text.normalize("NFC").toLowerCase().replaceAll("’", "'");
const termsOf = (text) => fold(text).split(/[\s,“”"]+/).map((term) => term.replace(/(?<=.)'s$/, "")).filter(Boolean);

function likeness(finding, term) {
  const { line } = finding;
  finding.index ??= {
    leaning: new Set([...finding.words.map(fold), ...termsOf(`${line.title} ${finding.storyTitle} ${finding.merged}`), line.id, line.story, ...line.merged]),
    tested: new Set(line.cue?.words),
    text: fold([line.title, finding.storyTitle, line.id, ...finding.words].join(" ")),
  };
  const { leaning, tested, text } = finding.index;
  return leaning.has(term) ? LEANS : tested.has(term) ? TESTED : text.includes(term) ? PART : 0;
}

// Whole words come first. Parts of words count only where no finding holds the whole.
function search(findings, terms) {
  const each = findings.map((finding) => terms.map((term) => likeness(finding, term)));
  let scores = each.map((own) => Math.min(LEANS, ...own));
  // Words that no one finding has together, such as a first name and a last, are looked for one by one.
  const isEachFound = terms.every((_, at) => each.some((own) => own[at] >= TESTED));
  if (isEachFound && !scores.some((score) => score >= TESTED)) scores = each.map((own) => Math.max(...own));
  const scoring = (score) => findings.filter((_, place) => scores[place] === score);
  const best = Math.max(0, ...new Set(scores));
  const found = best === PART ? scoring(PART) : [...scoring(LEANS), ...scoring(TESTED)];
  return { found, best };
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function showTerms(card, finding, terms) {
  for (const old of all(".searched", card)) old.remove();
  const rows = finding.rows.filter(([word]) => terms.includes(fold(word))).map(([word, row, before, written, after]) => {
    const parts = written ? [before, element("mark", "", written), after] : [element("mark", "", word), " is in"];
    const text = element("p", "", ...parts, " ", element("bdi", "soft", `row ${row}`));
    text.dir = "auto";
    return element("blockquote", "searched", text);
  });
  const notes = terms.filter((term) => likeness(finding, term) === TESTED).map((term) =>
    element("p", "searched", `“${term}” was tested as part of this theme, but is not among its words that lean most.`));
  card.querySelector(".more").prepend(...rows, ...notes);
}

// `start` is a command for the shell, or a call for Python.
function inspectCommand(start, terms) {
  const words = terms.join(",");
  if (start.startsWith("tellword.")) return `${start.slice(0, -1)}, words=${JSON.stringify(words)})`;
  const quoted = /^[\p{L}\p{N},]+$/u.test(words) ? words : `'${words.replaceAll("'", `'"'"'`)}'`;
  return `${start} --words${words.startsWith("-") ? "=" : " "}${quoted}`;
}
