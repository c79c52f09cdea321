// The panel that plays a scene from figures/network: its blocks, its links and its clock.
import { BLOCKS } from "./blocks.js";
import { clamp, el } from "./dom.js";
import { LINKS } from "./wiring.js";
import { NEGATIVE, POSITIVE } from "./pen.js";

const NARROW_PIXELS = 520;
const END_OF_STEP = 0.999; // a paused scene shows its step complete
const LONGEST_FRAME_SECONDS = 0.1;
const SCENE_EVERY_MS = 55;

export class NetworkPanel {
  #time = 0; // in steps
  #seconds = 0;
  #isPlaying = false;
  #isInView = true;
  #picked;
  #cells = new Map();
  #blocks = {};
  #links = [];
  #frame;
  #nextSceneDue = 0;

  constructor(spec) {
    this.part = `figure:${spec.name}`;
    // What stays the same from step to step is drawn once, on the canvas below.
    [this.still, this.moving] = [el("canvas"), el("canvas")];
    this.labels = el("div", { class: "esn-labels" });
    const pointing = { onclick: (event) => this.#click(event), onpointermove: (event) => this.#hover(event) };
    const about = { class: "esn-scene", role: "group", "aria-label": spec.title };
    this.scene = el("div", { ...about, ...pointing }, this.still, this.moving, this.labels);
    this.element = el(
      "figure",
      { class: "esn-plot esn-network", "data-plot": spec.name, style: `flex-grow: ${spec.width}; --height: ${spec.height}` },
      el("div", { class: "esn-graphs" }, this.scene),
      this.#transport(),
      el("figcaption", {}, spec.caption),
    );
    this.observers = [
      new ResizeObserver(() => this.#layOut()),
      new IntersectionObserver((entries) => {
        this.#isInView = entries.at(-1).isIntersecting;
        this.#animate();
      }),
    ];
    this.observers.forEach((observer) => observer.observe(this.scene));
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) this.#seek(0);
    else this.#setPlaying(true);
  }

  #transport() {
    const button = (label, look, onclick) => el("button", { "aria-label": label, title: label, class: look, onclick });
    const step = (by) => () => this.#seek((this.#step + by + this.figure.steps) % this.figure.steps);
    this.toggle = button("Play", "esn-play", () => (this.#isPlaying ? this.#seek(this.#step) : this.#setPlaying(true)));
    const oninput = () => this.#seek(this.scrubber.valueAsNumber);
    this.scrubber = el("input", { type: "range", min: 0, value: 0, "aria-label": "Time", oninput });
    this.clock = el("span", { class: "esn-clock" });
    this.scale = [el("span"), el("span")];
    const ramp = el("i", { style: `background: linear-gradient(90deg, ${NEGATIVE}, var(--paper), ${POSITIVE})` });
    return el(
      "div",
      { class: "esn-transport" },
      button("Step back", "esn-back", step(-1)),
      this.toggle,
      button("Step forward", "esn-forward", step(1)),
      el("span", { class: "esn-scrubber" }, this.scrubber, this.clock),
      el("span", { class: "esn-scale" }, "A unit’s state", this.scale[0], ramp, this.scale[1]),
    );
  }

  // A new scene takes over at the same step, so it keeps playing while a slider moves.
  draw([figure], theme, isHeld) {
    this.#nextSceneDue = isHeld ? performance.now() + SCENE_EVERY_MS : 0;
    Object.assign(this, { figure, theme });
    if (this.#time >= figure.steps) this.#time = this.#isPlaying ? 0 : figure.steps - 1 + END_OF_STEP;
    this.scrubber.max = figure.steps - 1;
    this.#layOut();
    [this.scale[0].textContent, this.scale[1].textContent] = [`−${figure.peak}`, `+${figure.peak}`];
    this.element.dataset.drawn = Number(this.element.dataset.drawn ?? 0) + 1;
  }

  close() {
    this.#setPlaying(false);
    this.observers.forEach((observer) => observer.disconnect());
  }

  get #step() {
    return Math.floor(this.#time);
  }

  #setPlaying(isPlaying) {
    this.#isPlaying = isPlaying;
    this.toggle.ariaLabel = this.toggle.title = isPlaying ? "Pause" : "Play";
    this.#animate();
  }

  #seek(step) {
    this.#time = step + END_OF_STEP;
    this.#setPlaying(false);
    this.#paint();
  }

  #animate() {
    cancelAnimationFrame(this.#frame);
    let last;
    const tick = (now) => {
      const seconds = clamp((now - (last ?? now)) / 1000, 0, LONGEST_FRAME_SECONDS);
      last = now;
      this.#seconds += seconds;
      if (this.figure) this.#time = (this.#time + seconds * this.figure.rate) % this.figure.steps;
      // In a drag each new scene is a frame, and more frames between them would only delay it.
      if (now > this.#nextSceneDue) this.#paint();
      this.#frame = requestAnimationFrame(tick);
    };
    if (this.#isPlaying && this.#isInView) this.#frame = requestAnimationFrame(tick);
  }

  #unitAt({ clientX, clientY }) {
    const { x, y } = this.scene.getBoundingClientRect();
    const found = Object.values(this.#blocks).map((block) => block.unitAt?.([clientX - x, clientY - y]));
    return found.find((unit) => unit !== undefined);
  }

  #hover(event) {
    this.scene.classList.toggle("esn-on-unit", this.#unitAt(event) !== undefined);
  }

  #click(event) {
    const unit = this.#unitAt(event);
    if (unit !== undefined) this.#pick(unit);
  }

  #pick(unit) {
    this.#picked = unit;
    this.#layOut();
  }

  // Each block has a cell of the grid, with its words above the box in which it is drawn.
  #cell(name, spec, picked) {
    if (!this.#cells.has(name)) {
      const next = { title: "Show the next unit", onclick: () => this.#pick((this.picked ?? -1) + 1) };
      const [title, note, box] = [spec.kind === "probe" ? el("button", next) : el("b"), el("span"), el("div")];
      const element = el("div", { class: "esn-block", "data-block": name, style: `grid-area: ${name}` }, el("p", {}, title, note), box);
      this.#cells.set(name, { element: this.scene.appendChild(element), title, note, box });
    }
    const cell = this.#cells.get(name);
    const probed = picked === undefined ? "Click a unit to see its trace" : `Unit ${picked + 1}`;
    cell.element.dataset.kind = spec.kind;
    cell.box.style.setProperty("--ratio", spec.size ? spec.size[0] / spec.size[1] : "");
    for (const [part, text] of [[cell.title, spec.title ?? probed], [cell.note, spec.note]]) {
      if (part.textContent !== text) part.textContent = text;
    }
    return cell;
  }

  #layOut() {
    const { figure, scene } = this;
    if (!figure || !scene.clientWidth) return;
    const isNarrow = scene.clientWidth < NARROW_PIXELS;
    scene.classList.toggle("esn-narrow", isNarrow);
    scene.classList.toggle("esn-looped", figure.links.some((link) => link.kind === "loop"));
    scene.style.gridTemplate = figure.layouts[Number(isNarrow)];
    for (const [name, { element }] of this.#cells) if (!figure.blocks[name]) this.#cells.delete(name) && element.remove();
    const { probe } = figure.blocks;
    const picked = this.#picked ?? probe.picked;
    this.picked = picked && picked % figure.blocks[Object.keys(probe.of)[0]].places.length;
    const cells = Object.entries(figure.blocks).map(([name, spec]) => [name, spec, this.#cell(name, spec, this.picked)]);

    const whole = scene.getBoundingClientRect();
    this.#blocks = {};
    const setting = { ...this.theme, isNarrow, picked: this.picked, blocks: this.#blocks, figure, redraw: () => this.#layOut() };
    for (const [name, spec, cell] of cells) {
      const { x, y, width, height } = cell.box.getBoundingClientRect();
      this.#blocks[name] = new BLOCKS[spec.kind](spec, { x: x - whole.x, y: y - whole.y, width, height }, setting);
    }
    this.#links = figure.links.map((spec) => new LINKS[spec.kind](spec, setting));
    const labels = this.#links.filter((link) => link.spec.label).map(label);
    if (labels.map((each) => each.outerHTML).join("") !== this.labels.innerHTML) this.labels.replaceChildren(...labels);
    for (const canvas of [this.still, this.moving]) {
      const [width, height] = [whole.width, whole.height].map((side) => Math.round(side * devicePixelRatio));
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    }
    const pen = cleared(this.still);
    [...this.#links, ...Object.values(this.#blocks)].forEach((each) => each.drawStill?.(pen));
    this.#paint();
  }

  #paint() {
    if (!this.#links.length) return;
    const pen = cleared(this.moving);
    if (this.#isPlaying) this.#links.forEach((link) => link.draw(pen, this.#time, this.#seconds));
    Object.values(this.#blocks).forEach((block) => block.draw(pen, block.stepAt(this.#time)));
    const clock = `${this.figure.clock} ${this.#step + 1}`;
    if (this.clock.textContent === clock) return;
    this.clock.textContent = clock;
    this.scrubber.value = this.#step;
  }
}

function cleared(canvas) {
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(pen, { lineJoin: "bevel" });
}

function label({ spec, labelAt: [x, y] }) {
  return el("span", { style: `left: ${x}px; top: ${y}px; --tint: ${spec.color ?? "var(--muted)"}` }, spec.label);
}
