// The line above the plots. It has a fixed height, so that nothing jumps when a message comes.
import { el } from "./dom.js";

// What the numbers above mean. The first is spelled out while there is no message to show.
export class Glossary {
  element = el("div", { class: "esn-glossary" });
  #shown;

  show(metrics = []) {
    const json = JSON.stringify(metrics.map(({ label, help }) => [label, help]));
    if (json === this.#shown) return;
    this.#shown = json;
    const entry = ({ label, help }) => el("p", {}, el("b", {}, `${label}. `), help);
    const all = el("details", {}, el("summary", {}, "Explain the numbers"), el("div", {}, ...metrics.map(entry)));
    this.element.replaceChildren(...(metrics.length ? [entry(metrics[0]), all] : []));
  }
}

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
