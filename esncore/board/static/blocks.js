// Draws each kind of block in figures/network/blocks.py: `drawStill` once, and `draw` at every step.
import { bytes, clamp } from "./dom.js";
import { NEGATIVE, POSITIVE, dot, glow, line, ring, stroke } from "./pen.js";

const [TOP, BYTE_TOP, INK] = [1000, 254, "#31333f"]; // as in blocks.py and colors.py
const [PADDING, PALE] = [7, 0.4];
const QUIET = 0.25; // a unit's trace fills its box, unless it is smaller than this
const atStep = (frames, step) => frames[Math.min(step, frames.length - 1)];

class Block {
  constructor(spec, box, setting) {
    Object.assign(this, { spec, setting }, box);
  }

  get centre() {
    return [this.x + this.width / 2, this.y + this.height / 2];
  }

  // A block that lags changes only when the signal has reached it.
  stepAt(time) {
    return Math.floor(time - (this.spec.lag ?? 0));
  }

  color(color) {
    return color === INK ? this.setting.ink : color;
  }

  // Shrinks the box about its centre, to this ratio of width to height and this share of its width.
  fit(ratio, share = 1) {
    const [[x, y], width] = [this.centre, Math.min(share * this.width, this.height * ratio)];
    Object.assign(this, { x: x - width / 2, y: y - width / ratio / 2, width, height: width / ratio });
  }

  point(across, up) {
    return [this.x + PADDING + across * (this.width - 2 * PADDING), this.y + this.height - PADDING - up * (this.height - 2 * PADDING)];
  }

  points(heights) {
    return Array.from(heights, (height, i) => this.point(heights.length > 1 ? i / (heights.length - 1) : 0.5, height / TOP));
  }

  // What is still to come is dimmed, which is far quicker than drawing the past again.
  veil(pen, left) {
    Object.assign(pen, { fillStyle: this.setting.paper, globalAlpha: 1 - PALE });
    pen.fillRect(left, this.y + 2, Math.max(0, this.x + this.width - PADDING + 1 - left), this.height - 4);
  }

  drawStill(pen) {
    stroke(pen, this.setting.ink, 1, 0.2, () => pen.roundRect(this.x, this.y, this.width, this.height, 6));
  }
}

class Units extends Block {
  constructor(...given) {
    super(...given);
    // The disc leaves room at its sides for what leads in and out.
    this.fit(1, this.spec.title && !this.setting.isNarrow ? 0.66 : 1);
    const [[x, y], count] = [this.centre, this.spec.places.length];
    this.radius = this.width / 2;
    this.size = clamp((0.42 * this.radius) / Math.sqrt(count), 2.5, 11);
    const reach = this.radius - 1.8 * this.size;
    this.units = this.spec.places.map(([across, up]) => [x + reach * across, y - reach * up]);
    this.states = bytes(this.spec.states);
  }

  // From -1 to 1. Before the first step, every unit is dark.
  level(step, unit) {
    return step < 0 ? 0 : (2 * this.states[step * this.units.length + unit]) / BYTE_TOP - 1;
  }

  unitAt([x, y]) {
    const distances = this.units.map((unit) => Math.hypot(unit[0] - x, unit[1] - y));
    const nearest = Math.min(...distances);
    return nearest < 2.2 * this.size ? distances.indexOf(nearest) : undefined;
  }

  drawStill(pen) {
    dot(pen, this.centre, this.radius, this.setting.ink, 0.04);
  }

  draw(pen, step) {
    const { ink, paper, picked } = this.setting;
    const lit = this.units.map((at, unit) => [at, this.level(step, unit)]);
    const colorOf = (level) => (level < 0 ? NEGATIVE : POSITIVE);
    for (const [at, level] of lit) glow(pen, at, 2.5 * this.size, colorOf(level), Math.abs(level) ** 0.8);
    for (const [at, level] of lit) {
      dot(pen, at, this.size + 0.8, ink, 0.35);
      dot(pen, at, this.size, paper);
      dot(pen, at, this.size, colorOf(level), Math.abs(level) ** 0.5);
    }
    if (picked !== undefined) ring(pen, this.units[picked], this.size + 3, ink, 2);
  }
}

class Traces extends Block {
  get lines() {
    return (this.placed ??= this.placeLines());
  }

  placeLines() {
    return this.spec.lines.map((each) => ({ ...each, points: this.points(each.heights) }));
  }

  drawStill(pen) {
    super.drawStill(pen);
    for (const { points, color, pale } of this.lines) line(pen, points, this.color(color), pale ? 5 : 1.7, pale ? PALE : 1);
  }

  draw(pen, step) {
    if (this.lines.length) this.veil(pen, this.lines[0].points[step]?.[0] ?? this.x + 1);
    for (const { points, color } of step < 0 ? [] : this.lines.filter((each) => !each.pale)) {
      dot(pen, points[step], 5, this.setting.paper);
      dot(pen, points[step], 3.7, this.color(color));
    }
  }
}

class Probe extends Traces {
  placeLines() {
    const { blocks, picked, figure } = this.setting;
    const runs = Object.entries(picked === undefined ? {} : this.spec.of);
    const levels = runs.map(([name]) => Array.from({ length: figure.steps }, (_, step) => blocks[name].level(step, picked)));
    const reach = Math.max(QUIET, ...levels.flat().map(Math.abs));
    return runs.map(([, color], run) => ({ color, points: this.points(levels[run].map((level) => (TOP * (level / reach + 1)) / 2)) }));
  }

  stepAt(time) {
    return this.setting.blocks[Object.keys(this.spec.of)[0]].stepAt(time);
  }

  drawStill(pen) {
    if (!this.lines.length) return;
    super.drawStill(pen);
    line(pen, [this.point(0, 0.5), this.point(1, 0.5)], this.setting.ink, 1, 0.15);
  }
}

class Vectors extends Block {
  #curve(pen, heights, color, width, alpha) {
    const points = this.points(heights);
    if (points.length > 1) line(pen, points, color, width, alpha);
    if (points.length < 25) points.forEach((point) => dot(pen, point, 1.5 + width / 2, color, alpha));
  }

  drawStill(pen) {
    super.drawStill(pen);
    this.#curve(pen, this.spec.lines[0].heights[0], this.spec.lines[0].color, 4, PALE);
  }

  draw(pen, step) {
    if (step >= 0) this.#curve(pen, atStep(this.spec.lines[1].heights, step), this.spec.lines[1].color, 1.6, 1);
  }
}

class Pictures extends Block {
  constructor(...given) {
    super(...given);
    const [width, height] = this.spec.size;
    this.fit(width / height);
    const [ink, area] = [bytes(this.spec.ink), width * height];
    this.frames = Array.from({ length: ink.length / area }, (_, i) => ink.subarray(i * area, (i + 1) * area));
    this.sheet = new OffscreenCanvas(width, height).getContext("2d");
  }

  show(pen, frame) {
    const [width, height] = this.spec.size;
    if (this.shown !== frame) {
      const [image, rgb] = [new ImageData(width, height), this.spec.color.match(/\w\w/g).map((pair) => parseInt(pair, 16))];
      frame.forEach((ink, i) => image.data.set([...rgb, ink], 4 * i));
      this.sheet.putImageData(image, 0, 0);
    }
    [this.shown, pen.globalAlpha] = [frame, 1];
    pen.drawImage(this.sheet.canvas, this.x, this.y, this.width, this.height);
  }

  draw(pen, step) {
    if (step >= 0) this.show(pen, atStep(this.frames, step));
  }
}

class Strip extends Pictures {
  drawStill(pen) {
    super.drawStill(pen);
    this.show(pen, this.frames[0]);
  }

  draw(pen, step) {
    const now = this.x + ((step + 1) / this.spec.size[0]) * this.width;
    this.veil(pen, now);
    line(pen, [this.y, this.y + this.height].map((y) => [now, y]), this.setting.ink, 1.5);
  }
}

const grounds = new Map();

class Places extends Block {
  constructor(...given) {
    super(...given);
    this.fit(1);
    const place = ([across, up]) => this.point(across / TOP, up / TOP);
    [this.path, this.truth] = [this.spec.path.map(place), place(this.spec.truth)];
  }

  drawStill(pen) {
    super.drawStill(pen);
    const src = this.spec.ground;
    if (!grounds.has(src)) grounds.set(src, Object.assign(new Image(), { src, onload: this.setting.redraw }));
    pen.globalAlpha = 0.45;
    pen.drawImage(grounds.get(src), ...this.point(0, 1), this.width - 2 * PADDING, this.height - 2 * PADDING);
    ring(pen, this.truth, 8, this.setting.ink, 1.5);
  }

  draw(pen, step) {
    if (step < 0) return;
    line(pen, this.path.slice(0, step + 1), this.spec.color, 2);
    dot(pen, atStep(this.path, step), 6.5, this.setting.paper);
    dot(pen, atStep(this.path, step), 5, this.spec.color);
  }
}

export const BLOCKS = { units: Units, probe: Probe, traces: Traces, strip: Strip, pictures: Pictures, vectors: Vectors, map: Places };
