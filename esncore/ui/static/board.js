// Shows what ui/board.py replies. Every part is optional:
//   heading {title, summary}, metrics, tabs, tools, rows, "figure:<name>" and the status line's
//   diagnoses, comparison and notes on the stage; story, presets and controls at the side.
import { Channel } from "./channel.js";
import { ButtonRow, ControlPanel, control } from "./controls.js";
import { arrange, el } from "./dom.js";
import { PlotPanel, plotsReady } from "./plot.js";
import { Glossary, Status } from "./status.js";

const STALE_AFTER_MS = 200;
const LINK_AFTER_MS = 150; // browsers limit how often the address may change

const side = el("div", { class: "esn esn-side" });
let board;

export function mount({ data, parentElement, setStateValue }) {
  if (!data?.length) {
    if (side.parentNode !== parentElement) parentElement.append(side);
    return;
  }
  const reply = JSON.parse(new TextDecoder().decode(data));
  if (board?.page !== reply.page || board.stage.parentNode !== parentElement) {
    board?.close();
    board = new Board(reply.page, parentElement);
  }
  board.channel.post = (request) => setStateValue("request", request);
  board.receive(reply);
}

addEventListener("keydown", (event) => {
  if (!board?.stage.isConnected || event.altKey || event.ctrlKey || event.metaKey) return;
  const ownsArrows = event.target.closest("input, select, textarea, audio, .esn-pad");
  if (ownsArrows && !event.key.startsWith("Page")) return;
  if (board.buttons.tools.pressKey(event.key)) event.preventDefault();
});

class Board {
  channel = new Channel();
  #parts = new Map();
  #built = new Map();
  #panels = new Map();
  #timers = {};

  constructor(page, parent) {
    this.page = page;
    this.path = location.pathname;
    const set = (changes) => this.#set(changes);
    this.controls = new ControlPanel(set);
    this.buttons = {
      presets: new ButtonRow("esn-segments", set),
      tabs: new ButtonRow("esn-tabs", set),
      tools: new ButtonRow("esn-tools", set),
    };
    this.status = new Status((name) => this.controls.reveal(name));
    this.glossary = new Glossary();
    this.heading = el("div", { class: "esn-heading" });
    this.metrics = el("dl", { class: "esn-metrics" });
    this.story = el("div", { class: "esn-story", "aria-live": "polite" });
    this.rows = el("div", { class: "esn-rows" });
    this.progress = el("label", { class: "esn-progress" }, el("span"), el("progress"));
    this.stage = el(
      "div",
      { class: "esn esn-stage", "data-page": page },
      el("div", { class: "esn-top" }, this.heading, this.metrics),
      el("div", { class: "esn-bar" }, this.buttons.tabs.element, this.buttons.tools.element),
      el("div", { class: "esn-line" }, this.status.element, this.glossary.element, this.progress),
      this.rows,
    );
    side.replaceChildren(this.story, this.buttons.presets.element, this.controls.element);
    parent.append(this.stage);
  }

  close() {
    this.channel.close();
    this.stage.remove();
    Object.values(this.#timers).forEach(clearTimeout);
    this.#panels.forEach((panel) => panel.close?.());
  }

  #set(changes) {
    this.channel.set(changes);
    this.#showValues();
    this.stage.ariaBusy = true;
    this.#timers.stale ??= setTimeout(() => this.stage.classList.add("esn-stale"), STALE_AFTER_MS);
  }

  receive(reply) {
    const parts = this.channel.receive(reply);
    if (!parts) return;
    this.#parts = parts;
    this.reply = reply;
    // A timer, so that Streamlit gets to send the next request first.
    plotsReady.then(() => (this.#timers.paint ??= setTimeout(() => this.#paint())));
    if (!this.#built.size) this.#build();
  }

  #body(name) {
    return this.#parts.get(name)?.body;
  }

  #ifChanged(name, build, extra = "") {
    const digest = (this.#parts.get(name)?.digest ?? "") + extra;
    if (this.#built.get(name) !== digest) build(this.#body(name));
    this.#built.set(name, digest);
  }

  #build() {
    const { values } = this.channel;
    document.documentElement.classList.toggle("esn-present", values.present);
    for (const [name, row] of Object.entries(this.buttons)) this.#ifChanged(name, (b) => row.build(b));
    this.#ifChanged("controls", (groups) => this.controls.build(groups));
    this.#ifChanged("rows", (rows) => this.#buildRows(rows));
    this.#ifChanged("heading", ({ title, summary } = {}) =>
      this.heading.replaceChildren(el("h1", {}, title), el("p", {}, summary)),
    );
    this.#ifChanged("story", (paragraphs = []) =>
      this.story.replaceChildren(...paragraphs.map(([lead, text]) => el("p", {}, el("b", {}, lead), text))),
    );
    this.#ifChanged("metrics", (tiles = []) => {
      this.metrics.replaceChildren(...tiles.map(metricTile));
      this.glossary.show(tiles);
    });
    this.#showValues();
  }

  #paint() {
    this.#timers.paint = undefined;
    const { reply } = this;
    this.#build();
    const style = getComputedStyle(this.stage);
    const theme = {
      ink: style.getPropertyValue("--st-text-color"),
      paper: style.getPropertyValue("--st-background-color"),
    };
    document.documentElement.style.setProperty("--esn-paper", theme.paper); // for page.css
    for (const panel of this.#panels.values()) {
      if (!panel.draw) continue;
      this.#ifChanged(`figure:${panel.spec.name}`, (figures) => panel.draw(figures ?? [], theme), theme.paper);
    }
    const [diagnoses, comparison, notes] = ["diagnoses", "comparison", "notes"].map((n) => this.#body(n));
    this.status.show({ ...reply, diagnoses, comparison, notes });
    this.#showProgress(reply);
    clearTimeout(this.#timers.link);
    this.#timers.link = setTimeout(() => this.#showLink(reply.query), LINK_AFTER_MS);
  }

  #showProgress({ busy, current, error }) {
    clearTimeout(this.#timers.stale);
    this.#timers.stale = undefined;
    this.stage.classList.toggle("esn-stale", Boolean(error && !current) || Boolean(busy && !current));
    this.stage.classList.toggle("esn-busy", Boolean(busy));
    this.stage.ariaBusy = Boolean(busy) || this.channel.waiting;
    if (!busy) return;
    const [text, bar] = this.progress.children;
    text.textContent = busy.doing || "Computing";
    if (busy.fraction == null) bar.removeAttribute("value");
    else bar.value = busy.fraction;
  }

  #showLink(query) {
    if (!this.stage.isConnected || location.pathname !== this.path) return;
    history.replaceState(history.state, "", query ? `?${query}` : this.path);
  }

  #showValues() {
    this.controls.show(this.channel.values);
    this.#panels.forEach((panel) => panel.show(this.channel.values));
  }

  #buildRows(rows = []) {
    const before = this.#panels;
    this.#panels = new Map();
    const set = (changes) => this.#set(changes);
    const made = (spec) => {
      if (Array.isArray(spec)) return el("div", { class: "esn-stack" }, ...spec.map(made));
      const key = JSON.stringify(spec);
      const panel = before.get(key) ?? (spec.control ? control(spec.control, set) : new PlotPanel(spec, set));
      if (!before.delete(key)) this.#built.delete(`figure:${spec.name}`);
      this.#panels.set(key, panel);
      return panel.element;
    };
    arrange(this.rows, rows.map((row) => el("div", { class: "esn-row" }, ...row.map(made))));
    before.forEach((panel) => panel.close?.());
  }
}

function metricTile({ name, label, help, value, details }) {
  const lines = details.map((line) => el("dd", { class: "esn-detail" }, line));
  return el("div", { title: help, "data-metric": name }, el("dt", {}, label), el("dd", {}, value), ...lines);
}
