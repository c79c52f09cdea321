// Shows what board/protocol.py replies. Every part is optional:
//   on the stage: heading, readings, tabs, tools, diagnoses, notes, terms, rows, "figure:<name>", players,
//   "sound:<name>" and html; at the side: story, presets, controls and actions; above: contents; below: tour.
//
// A host gives the board all that it needs of the outside:
//   ask(request, content)  gives the reply, with its buffers
//   show(reply, isPainted) is told of each reply's link and values, and again once all is painted
//   open(href)             goes to another page
//   plotly                 a promise of plotly.js
//   uploads                a Map that outlives the board, in which it keeps uploaded files
//   offline                optional: what to say while `ask` fails
//   sharesPage             true if keys that are pressed outside the board are not meant for it
import { Channel } from "./channel.js";
import { ButtonRow, ControlPanel, control } from "./controls.js";
import { Dialog } from "./dialog.js";
import { arrange, el, save } from "./dom.js";
import { Hand } from "./hand.js";
import { Contents, Goal, Story } from "./lesson.js";
import { NetworkPanel } from "./network.js";
import { Players } from "./players.js";
import { PlotPanel } from "./plot.js";
import { Glossary, Status } from "./status.js";

const OFFLINE = "There is no connection to the server. Trying again…";

const styled = Promise.all(
  ["./board.css", "./network.css", "./scorecard.css"].map(
    (name) =>
      new Promise((onload) =>
        document.head.append(el("link", { rel: "stylesheet", href: new URL(name, import.meta.url), onload })),
      ),
  ),
);

export class Board {
  #built = new Map();
  #panels = new Map();
  #timers = {};
  #closed = new AbortController();
  #hasPlotly = false;

  constructor(page, link, host) {
    Object.assign(this, { page, host });
    this.channel = new Channel(page, link, host, (reply) => this.#receive(reply));
    this.inputs = {
      set: (changes) => {
        this.hand.moved();
        this.#send(() => this.channel.set(changes));
      },
      seek: (seconds) => this.#players?.seek(seconds),
      upload: (setting, file) => this.#send(() => this.channel.upload(setting, file)),
      act: (action, file) => this.channel.act(action, file),
      tell: (text) => this.dialog.show({ title: "That did not work", tabs: { "": [["text", text]] } }),
    };
    this.#createElements();
    const { signal } = this.#closed;
    this.hand = new Hand(this.element, { signal, onRest: () => this.refresh(), onRelease: () => this.#paintSoon() });
    this.channel.circumstances = () => ({ is_dragging: this.hand.isMoving, listening: this.#players?.chosen ?? "" });
    addEventListener("keydown", (event) => this.#pressKey(event), { signal });
    // What unfolds over the plots folds again at Escape, or at a click elsewhere.
    const fold = ({ key, target }) => {
      const unfolded = [...this.element.querySelectorAll(".esn-line details[open]")];
      unfolded.filter((each) => (key ? key === "Escape" : !each.contains(target))).forEach((each) => (each.open = false));
    };
    for (const kind of ["keydown", "pointerdown"]) addEventListener(kind, fold, { signal });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.refresh(), { signal });
    host.plotly.then(() => {
      this.#hasPlotly = true;
      styled.then(() => this.paint());
    });
    this.channel.refresh();
  }

  #createElements() {
    const rows = { presets: "esn-segments", tabs: "esn-tabs", tools: "esn-tools", actions: "esn-segments esn-actions" };
    this.buttons = Object.fromEntries(Object.entries(rows).map(([name, look]) => [name, new ButtonRow(look, this.inputs)]));
    const { presets, tabs, tools, actions } = this.buttons;
    this.controls = new ControlPanel(this.inputs);
    this.dialog = new Dialog(this.inputs);
    this.status = new Status(this.controls);
    this.glossary = new Glossary();
    this.heading = el("div", { class: "esn-heading" });
    this.metrics = el("dl", { class: "esn-metrics" });
    this.story = new Story(this.inputs);
    this.goal = new Goal();
    this.contents = new Contents(this.inputs, this.#closed.signal);
    this.bar = el("div", { class: "esn-bar" }, this.contents.element, tabs.element, tools.element);
    this.rows = el("div", { class: "esn-rows" });
    this.html = el("div");
    this.tour = el("nav", { class: "esn-tour" });
    this.progress = el("label", { class: "esn-progress" }, el("span"), el("progress"));
    const draft = el("span", { class: "esn-draft-mark" }, "Draft, from less data");
    // On a phone the side is a sheet over the plots, which this folds away.
    const onclick = () => (this.handle.ariaExpanded = this.handle.ariaExpanded !== "true");
    this.handle = el("button", { class: "esn-handle", "aria-expanded": true, onclick }, "Controls");
    const beside = [this.story, presets, this.controls, this.goal, actions].map((each) => each.element);
    this.side = el("div", { class: "esn-side" }, this.handle, ...beside);
    this.stage = el(
      "div",
      { class: "esn-stage", "data-page": this.page, "aria-busy": true },
      el("div", { class: "esn-top" }, this.heading, this.metrics),
      this.bar,
      el("div", { class: "esn-line" }, this.status.element, this.glossary.element, draft, this.progress),
      this.rows,
      this.html,
    );
    const events = {
      onclick: (event) => this.#follow(event),
      ondragover: (event) => event.preventDefault(),
      ondrop: (event) => this.controls.drop(event),
    };
    this.element = el("div", { class: "esn", hidden: "", ...events }, this.side, this.stage, this.tour, this.dialog.element);
  }

  refresh() {
    this.channel.refresh();
  }

  close() {
    this.#closed.abort();
    this.channel.close();
    this.element.remove();
    Object.values(this.#timers).forEach(clearTimeout);
    [this.controls, ...this.#panels.values()].forEach((each) => each.close?.());
  }

  #send(request) {
    request();
    this.#showValues();
    this.stage.ariaBusy = true;
    this.#markStale(() => true); // the style sheet waits a moment before it dims them
  }

  #pressKey(event) {
    if (this.dialog.element.open || event.altKey || event.ctrlKey || event.metaKey) return;
    const board = event.target.closest(".esn") ?? (this.host.sharesPage ? null : this.element);
    const ownsArrows = event.target.closest("input, select, textarea, .esn-pad");
    if (board !== this.element || (ownsArrows && !event.key.startsWith("Page"))) return;
    if (this.buttons.tools.pressKey(event.key)) event.preventDefault();
  }

  // Links lead to other pages, and an element with `data-sets` is a button.
  #follow(event) {
    const sets = event.target.closest("[data-sets]")?.dataset.sets;
    if (sets) this.inputs.set(JSON.parse(sets));
    const href = event.target.closest("a")?.getAttribute("href");
    if (!href || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    this.host.open(href);
  }

  #receive(reply) {
    this.reply = reply ?? { error: this.host.offline ?? OFFLINE, notices: [], isOffline: true };
    if (reply) this.host.show(reply, false);
    if (reply?.dialog) this.dialog.show(reply.dialog);
    if (reply?.save) save(reply.save[0], new Blob([reply.buffers[reply.save[1]]]));
    if (reply?.open) this.host.open(reply.open);
    this.#paintSoon();
  }

  // A timer, so that the next request leaves first and the server computes while this paints.
  #paintSoon() {
    styled.then(() => (this.#timers.paint ??= setTimeout(() => this.paint())));
  }

  get #players() {
    return [...this.#panels.values()].find((panel) => panel instanceof Players);
  }

  #body(name) {
    return this.channel.parts.get(name)?.body;
  }

  #ifChanged(name, build, extra = "") {
    const digest = (this.channel.parts.get(name)?.digest ?? "") + extra;
    if (this.#built.get(name) !== digest) build(this.#body(name));
    this.#built.set(name, digest);
  }

  paint() {
    this.#timers.paint = clearTimeout(this.#timers.paint);
    if (!this.reply || this.#closed.signal.aborted) return;
    this.element.hidden = false;
    this.element.classList.toggle("esn-present", Boolean(this.channel.values.present));
    this.#paintLayout();
    this.#showValues();
    const style = getComputedStyle(this.element);
    const theme = { ink: style.getPropertyValue("--ink"), paper: style.getPropertyValue("--paper") };
    // A draft keeps its axes after the release too: a whole redraw would delay the exact result.
    const isHeld = this.hand.isDown || Boolean(this.#body("draft"));
    for (const panel of this.#panels.values()) {
      if (!this.channel.parts.has(panel.part)) continue; // its old picture stays, dimmed
      if (panel.play) panel.play(this.channel.parts);
      else this.#ifChanged(panel.part, (figures) => panel.draw(figures, theme, isHeld), theme.paper + isHeld);
    }
    this.#paintStatus();
    if (this.reply.link !== undefined && !this.reply.busy) this.host.show(this.reply, true);
  }

  #paintLayout() {
    for (const [name, row] of Object.entries(this.buttons)) this.#ifChanged(name, (specs) => row.build(specs));
    this.#ifChanged("controls", (groups) => this.controls.build(groups));
    this.#ifChanged("rows", (rows) => this.#buildRows(rows));
    this.#ifChanged("html", (html = "") => (this.html.innerHTML = html));
    this.#ifChanged("heading", ({ title, summary, offer } = {}) =>
      this.heading.replaceChildren(el("h1", {}, title), el("p", {}, summary), offer ? offerLine(offer) : ""),
    );
    this.#ifChanged("story", (paragraphs) => this.story.show(paragraphs) && (this.side.scrollTop = 0));
    this.#ifChanged("contents", (chapters) => {
      this.contents.show(chapters);
      // A course's steps need the whole width for their titles.
      if (chapters && this.bar.parentNode !== this.element) this.element.prepend(this.bar);
    });
    this.#ifChanged("terms", (terms = []) => (this.glossary.terms = terms));
    this.#ifChanged("tour", (groups = []) => this.tour.replaceChildren(...groups.map(tourGroup)));
    this.#ifChanged("readings", ({ tiles = [], goal } = {}) => {
      this.goal.set(goal);
      this.metrics.replaceChildren(...tiles.map(metricTile));
      this.glossary.show(tiles);
    });
  }

  #paintStatus() {
    const { busy, error, notices, stale, isOffline } = this.reply;
    const isStale = (name) => isOffline || stale.includes(name) || !this.channel.parts.has(name);
    const current = (name) => (error && isStale(name) ? undefined : this.#body(name));
    const [diagnoses, notes, comparison] = [current("diagnoses"), current("notes"), current("readings")?.comparison];
    this.status.show({ error, notices, diagnoses, notes, comparison });
    this.#markStale(isStale);
    this.status.element.classList.toggle("esn-stale", !error && ["diagnoses", "notes"].some((name) => stale.includes(name)));
    this.stage.classList.toggle("esn-failed", Boolean(error));
    this.stage.classList.toggle("esn-busy", Boolean(busy));
    this.stage.classList.toggle("esn-following", this.hand.isMoving && !busy && !error);
    this.stage.classList.toggle("esn-draft", Boolean(this.#body("draft")));
    this.stage.ariaBusy = Boolean(busy) || this.channel.waiting || this.hand.isMoving || !this.#hasPlotly;
    const [text, bar] = this.progress.children;
    text.textContent = busy?.doing || "Computing";
    this.dialog.showProgress(busy?.isMakingFile && busy);
    if (busy?.fraction == null) bar.removeAttribute("value");
    else bar.value = busy.fraction;
  }

  #markStale(isStale) {
    this.goal.show(isStale("readings"));
    this.metrics.classList.toggle("esn-stale", Boolean(this.metrics.firstChild) && isStale("readings"));
    for (const { part, element } of this.#panels.values()) element.classList.toggle("esn-stale", Boolean(part) && isStale(part));
  }

  #showValues() {
    this.controls.show(this.channel.values);
    this.#panels.forEach((panel) => panel.show?.(this.channel.values));
  }

  #buildRows(rows = []) {
    const before = this.#panels;
    const kinds = {
      control: (spec) => control(spec.control, this.inputs),
      network: (spec) => new NetworkPanel(spec),
      players: () => new Players((seconds) => this.#panels.forEach((panel) => panel.showTime?.(seconds))),
      plot: (spec) => new PlotPanel(spec, this.inputs, this.host.plotly),
    };
    this.#panels = new Map();
    const made = (spec) => {
      if (Array.isArray(spec)) return el("div", { class: "esn-stack" }, ...spec.map(made));
      const key = JSON.stringify(spec);
      const panel = before.get(key) ?? kinds[spec.kind](spec);
      if (!before.delete(key)) this.#built.delete(panel.part);
      this.#panels.set(key, panel);
      return panel.element;
    };
    arrange(this.rows, rows.map((row) => el("div", { class: "esn-row" }, ...row.map(made))));
    before.forEach((panel) => panel.close?.());
    this.handle.ariaExpanded = !this.rows.querySelector(".esn-sketch-control");
  }
}

// It keeps its room while it is off, so that the plots hold still.
function offerLine({ text, sets, isOn }) {
  const button = el("button", { "data-sets": JSON.stringify(sets) }, "See ours");
  return el("div", { class: "esn-offer", style: isOn ? null : "visibility: hidden" }, text, button);
}

function tourGroup([title, stops]) {
  const links = stops.map(([href, name, text]) => el("a", { href }, el("b", {}, name), text));
  return el("section", {}, el("h2", {}, title), ...links);
}

function metricTile({ name, label, help, value, details }) {
  const lines = details.map((line) => el("dd", { class: "esn-detail" }, line));
  return el("div", { title: help, "data-metric": name }, el("dt", {}, label), el("dd", {}, value), ...lines);
}
