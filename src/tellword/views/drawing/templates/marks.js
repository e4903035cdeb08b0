// A reader's marks on stories. They are kept in this browser, and download as accepted findings.
class Marks {
  constructor(data) {
    this.data = data;
    this.unstored = {};
    this.redraws = [];
    byId("download").addEventListener("click", () => {
      download("marks.json", this.file());
      byId("with-marks").open = true;
    });
    if (byId("overlap")) {
      this.draw(() => (byId("overlap").checked = this.kept("overlap") === "true"));
      byId("overlap").addEventListener("input", ({ target }) => this.keep("overlap", String(target.checked)));
    }
    this.draw(() => this.count());
    addEventListener("storage", () => this.redraws.forEach((redraw) => redraw()));
  }

  // Now, and again whenever another tab changes a mark.
  draw(redraw) {
    this.redraws.push(redraw);
    redraw();
  }

  // Each mark and each note is stored by itself, so that no tab can erase another's.
  slot(key) {
    return `tellword-marks-${this.data.slot}-${key}`;
  }

  // A notebook's frame has no storage, and a reader may have turned it off.
  kept(key) {
    try {
      return this.unstored[key] ?? localStorage.getItem(this.slot(key));
    } catch {
      return null;
    }
  }

  keep(key, value) {
    try {
      localStorage.setItem(this.slot(key), value);
      delete this.unstored[key];
    } catch {
      this.unstored[key] = value;
      this.isLost = true;
    }
    this.count();
  }

  // A story whose mark in the accepted file has changed starts afresh from that file.
  keyOf(story, part) {
    return JSON.stringify([story.id, part, story.mark, story.note]);
  }

  of(story) {
    const [mark, note] = ["mark", "note"].map((part) => this.kept(this.keyOf(story, part)) ?? story[part]);
    return { mark: mark ?? "open", note };
  }

  count() {
    const marked = this.data.stories.filter((story) => this.of(story).mark !== "open");
    const open = this.data.stories.filter((story) => story.is_suspect && !marked.includes(story));
    const warning = this.isLost ? " Marks cannot be kept here, so download them before you leave." : "";
    byId("marks-status").textContent = `Stories marked: ${marked.length}. Suspects still undecided: ${open.length}.${warning}`;
    // Without the marks, the first screen's command would repair what has just been accepted.
    const { plain, marked: withMarks } = this.data.repair;
    const command = all("#next code").find((code) => [plain, withMarks].includes(code.textContent));
    if (!command) return;
    command.textContent = marked.length ? withMarks : plain;
    this.reminder ??= command.parentElement.insertAdjacentElement("afterend", element("p", "soft"));
    this.reminder.textContent = marked.length ? "First download your marks, below, to where you run this." : "";
  }

  addTo(card, story) {
    const form = byId("marking").content.firstElementChild.cloneNode(true);
    const radios = all("[type=radio]", form);
    const note = form.querySelector(".note");
    const printed = form.appendChild(element("p", "printed-note")); // A box would cut a long note off.
    const chosen = () => radios.find((radio) => radio.checked);
    const label = () => {
      const text = chosen().value === "open" ? "" : ` · marked: ${chosen().parentElement.textContent.trim().toLowerCase()}`;
      card.querySelector(".marked").textContent = text;
      printed.textContent = note.value;
    };
    for (const radio of radios) radio.name = story.id;
    form.addEventListener("input", ({ target }) => {
      this.keep(this.keyOf(story, target === note ? "note" : "mark"), target.value);
      label();
    });
    card.querySelector(".more").append(form);
    this.draw(() => {
      const own = this.of(story);
      for (const radio of radios) radio.checked = radio.value === own.mark;
      if (note.value !== own.note) note.value = own.note;
      label();
    });
  }

  // One finding a line, as --save-accepted writes it.
  file() {
    const stories = new Map(this.data.stories.map((story) => [story.id, story]));
    const lines = this.data.findings.map(({ line }) => {
      const { mark, note } = this.of(stories.get(line.story ?? line.id));
      return JSON.stringify({ id: line.id, mark, note: note.trim() || undefined, ...line });
    });
    const head = this.kept("overlap") === "true" ? this.data.head : { ...this.data.head, "train-test-overlap": 0 };
    return `${JSON.stringify(head).slice(0, -1)}, "accepted": [\n${lines.join(",\n")}\n]}\n`;
  }
}
