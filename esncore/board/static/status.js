// The line above the plots. It has a fixed height, so that nothing jumps when a message comes.
import { el } from "./dom.js";

// What the numbers and the words on the screen mean. The first number is spelled out while there
// is no message to show.
export class Glossary {
  #first = el("p", { hidden: "" });
  #list = el("div");
  #fold = el("details", { ontoggle: () => this.#fill() }, el("summary", {}, "Explain the words"), this.#list);
  element = el("div", { class: "esn-glossary" }, this.#first, this.#fold);
  #metrics = [];
  terms = [];

  show(metrics = []) {
    const entries = metrics.map(({ label, help }) => [label, help]);
    if (JSON.stringify(entries) === JSON.stringify(this.#metrics)) return;
    this.#metrics = entries;
    this.#first.hidden = !entries.length;
    this.#first.replaceChildren(...entries.slice(0, 1).flatMap(entry));
    this.#fill();
  }

  #fill() {
    this.#list.replaceChildren();
    if (!this.#fold.open) return;
    const text = `${this.element.closest(".esn").innerText} ${this.#metrics}`;
    const labels = this.#metrics.map(([label]) => label).join();
    const finds = (pattern, where) => new RegExp(pattern, "i").test(where);
    const inUse = this.terms.filter(({ pattern }) => finds(pattern, text) && !finds(pattern, labels));
    const entries = [...this.#metrics, ...inUse.map(({ word, meaning }) => [word, meaning])];
    this.#list.append(...entries.map((each) => el("p", {}, ...entry(each))));
  }
}

const entry = ([word, meaning]) => [el("b", {}, `${word}. `), meaning];

export class Status {
  element = el("div", { class: "esn-status", role: "status" });
  #shown;

  constructor(controls) {
    this.controls = controls;
  }

  show({ error, notices, diagnoses = [], comparison, notes = [] }) {
    const lines = [
      ...[error].filter(Boolean).map((text) => ({ kind: "error", text })),
      ...notices.map((text) => ({ kind: "warning", text })),
      ...diagnoses.map(({ message, control }) => ({ kind: "warning", text: message, control })),
      ...[comparison, ...notes].filter(Boolean).map((text) => ({ kind: "note", text })),
    ];
    const json = JSON.stringify(lines);
    if (json === this.#shown) return;
    this.#shown = json;
    const paragraphs = lines.map(({ kind, text, control }) =>
      el(
        "p",
        { class: `esn-${kind}` },
        text,
        control && this.controls.find(control) && el("button", { onclick: () => this.controls.reveal(control) }, "Show the control"),
      ),
    );
    const rest = paragraphs.slice(1);
    const more = rest.length ? el("details", {}, el("summary", {}, `${rest.length} more`), el("div", {}, ...rest)) : null;
    this.element.replaceChildren(...[paragraphs[0], more].filter(Boolean));
  }
}
