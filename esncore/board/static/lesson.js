// The parts that a lesson adds to the board: its story, its goal and the course's contents.
import { ButtonRow } from "./controls.js";
import { el } from "./dom.js";

// Paragraphs of a lead, a text and perhaps buttons to choose from.
export class Story {
  element = el("div", { class: "esn-story", "aria-live": "polite" });
  #words;
  #rows = [];

  constructor(inputs) {
    this.inputs = inputs;
  }

  // Tells whether the words are new. A choice alone rebuilds nothing, so it keeps the focus.
  show(paragraphs = []) {
    const words = JSON.stringify(paragraphs.map(([lead, text]) => [lead, text]));
    const isNew = words !== this.#words;
    if (isNew) {
      this.#words = words;
      this.#rows = paragraphs.map(() => new ButtonRow("esn-choices", this.inputs));
      const made = ([lead, text], i) => [el("p", {}, el("b", {}, lead), text), this.#rows[i].element];
      this.element.replaceChildren(...paragraphs.flatMap(made));
    }
    paragraphs.forEach(([, , choices], i) => this.#rows[i].build(choices));
    return isNew;
  }
}

export class Goal {
  element = el("p", { class: "esn-goal", role: "status", hidden: "" });
  #goal;
  #shown;

  set(goal) {
    this.#goal = goal;
  }

  // The tick belongs to one result, and goes as soon as the values are others.
  show(isStale) {
    this.element.hidden = !this.#goal;
    const state = JSON.stringify([this.#goal, isStale && this.#goal?.isMet]);
    if (!this.#goal || state === this.#shown) return;
    this.#shown = state;
    const { text, note, reset } = this.#goal;
    const isMet = this.#goal.isMet && !isStale;
    const undo = Object.keys(reset).length ? el("button", { "data-sets": JSON.stringify(reset) }, "Undo that") : "";
    this.element.classList.toggle("esn-met", isMet);
    this.element.replaceChildren(el("b", {}, isMet ? "Goal met: " : "Goal: "), text, " ", isMet || undo ? note : "", undo);
  }
}

// A menu of every step by chapter. It is labelled with the chapter that is open.
export class Contents {
  element = el("details", { class: "esn-contents", hidden: "" });

  constructor(inputs, signal) {
    this.inputs = inputs;
    const close = () => (this.element.open = false);
    addEventListener("click", (event) => event.composedPath().includes(this.element.firstChild) || close(), { signal });
    addEventListener("keydown", ({ key }) => key === "Escape" && close(), { signal });
  }

  show(chapters = []) {
    this.element.hidden = !chapters.length;
    const section = ({ title, steps }) => {
      const row = new ButtonRow("", this.inputs);
      row.build(steps);
      return el("section", {}, el("b", {}, title), row.element);
    };
    const open = chapters.find(({ steps }) => steps.some((step) => step.pressed));
    const summary = el("summary", { title: "All steps of the course" }, open?.title || "Contents");
    this.element.replaceChildren(summary, el("div", {}, ...chapters.map(section)));
  }
}
