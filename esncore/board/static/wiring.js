// Draws each kind of link in figures/network/wiring.py: `drawStill` once, and `draw` while it plays.
import { along, between, curve, dot, glow, line, stroke } from "./pen.js";

const TRIPS_A_SECOND = 0.55;
const STAGGER = 0.618; // spreads the pulses of neighbouring wires evenly
const LOOP_CLEARANCE = 17;

// 0 for two blocks side by side, and 1 for one above the other.
function axisBetween(a, b) {
  const gap = (start, size) => Math.max(a[start] - b[start] - b[size], b[start] - a[start] - a[size]);
  return gap("x", "width") > gap("y", "height") ? 0 : 1;
}

// The middle of the side of a block that faces another.
function port(block, other, axis) {
  const half = [block.width, block.height][axis] / 2;
  return block.centre.with(axis, block.centre[axis] + half * Math.sign(other.centre[axis] - block.centre[axis]));
}

// A curve that leaves and arrives along the axis.
function swerve(start, end, axis) {
  const middle = (start[axis] + end[axis]) / 2;
  return [start, start.with(axis, middle), end.with(axis, middle), end];
}

function arc(start, end) {
  const aside = [0.14 * (end[1] - start[1]), 0.14 * (start[0] - end[0])];
  return [start, ...[1 / 3, 2 / 3].map((share) => between(start, end, share).map((at, i) => at + aside[i])), end];
}

class Link {
  constructor(spec, setting) {
    Object.assign(this, { spec, setting, source: setting.blocks[spec.from], target: setting.blocks[spec.to] });
    this.axis = axisBetween(this.source, this.target);
    this.color = spec.color ?? setting.ink;
  }

  // How far a pulse has come, from 0 to 1, or nothing while the link is idle.
  progress(time, seconds, index = 0) {
    if (time < this.spec.start) return undefined;
    if (!this.spec.during) return (seconds * TRIPS_A_SECOND + index * STAGGER) % 1;
    const [start, end] = this.spec.during;
    const share = ((time % 1) - start) / (end - start);
    return share >= 0 && share < 1 ? share : undefined;
  }
}

class Wires extends Link {
  constructor(...given) {
    super(...given);
    const { source, target, axis } = this;
    const ports = [port(source, target, axis), port(target, source, axis)];
    this.port = source === target ? undefined : ports[source.units ? 1 : 0];
    this.wires = this.spec.wires.map(([from, to, width]) => {
      const ends = [source.units?.[from] ?? this.port, target.units?.[to] ?? this.port];
      return { from, to, width, points: this.port ? swerve(...ends, axis) : arc(...ends) };
    });
    if (!this.port) return;
    const units = source.units ? source : target;
    this.reach = Math.hypot(...this.port.map((at, i) => at - units.centre[i])) + 0.4 * units.radius;
    const aside = 12 + 3.7 * (this.spec.label?.length ?? 0);
    const [x, y] = this.port;
    this.labelAt = axis ? [x + (source.units ? 0 : aside + 25), y + 24 * Math.sign(units.centre[1] - y)] : [x + aside * Math.sign(units.centre[0] - x), units.centre[1] - 0.6 * units.radius];
  }

  // The wires of a fan grow paler with their length, so that they do not hide the others.
  #nearness([start, , , end]) {
    return this.port ? Math.max(0.12, 1.25 - Math.hypot(end[0] - start[0], end[1] - start[1]) / this.reach) : 1;
  }

  drawStill(pen) {
    const { picked, paper } = this.setting;
    const alpha = this.spec.color ? 0.7 : 0.3;
    for (const { from, to, width, points } of this.wires) {
      const isPicked = from === picked || to === picked;
      stroke(pen, this.color, width, isPicked ? 0.8 : alpha * this.#nearness(points), () => curve(pen, points));
    }
    if (this.port) [[7.5, paper], [6, this.color]].forEach(([radius, color]) => dot(pen, this.port, radius, color));
  }

  // A pulse is as bright as the state of the unit that sends it.
  draw(pen, time, seconds) {
    const step = this.source.stepAt(time);
    this.wires.forEach(({ from, width, points }, index) => {
      const share = this.progress(time, seconds, index);
      const strength = Math.abs(this.source.level?.(step, from) ?? 0.4) * Math.min(width, 1);
      if (share !== undefined && strength > 0.2) dot(pen, along(points, share), 1 + width / 2.5, this.color, strength);
    });
  }
}

// The bands into one block lie side by side where they meet it.
class Band extends Link {
  constructor(...given) {
    super(...given);
    const { source, target, spec, setting } = this;
    const axis = (this.axis = Number(setting.isNarrow));
    const bands = setting.figure.links.filter((link) => link.kind === "band");
    const sum = (links) => links.reduce((total, link) => total + link.share, 0);
    const whole = 0.8 * target.radius;
    const offset = whole * (sum(bands.slice(0, bands.indexOf(spec))) + (spec.share - sum(bands)) / 2);
    const end = target.centre.map((at, i) => at + (i === axis ? -0.85 * target.radius : offset));
    this.width = whole * spec.share;
    this.points = swerve(port(source, target, axis), end, axis);
    this.labelAt = along(this.points, axis ? 0.25 : 0.42);
  }

  #shifted(by) {
    return this.points.map((point) => point.with(1 - this.axis, point[1 - this.axis] + by * this.width));
  }

  drawStill(pen) {
    pen.save();
    pen.beginPath();
    pen.rect(0, 0, pen.canvas.width, pen.canvas.height);
    pen.arc(...this.target.centre, this.target.radius, 0, 2 * Math.PI);
    pen.clip("evenodd");
    Object.assign(pen, { fillStyle: this.color, globalAlpha: 0.35 });
    pen.beginPath();
    curve(pen, this.#shifted(-0.5));
    curve(pen, this.#shifted(0.5).reverse());
    pen.fill();
    pen.restore();
  }

  draw(pen, time, seconds) {
    const [share, lanes] = [this.progress(time, seconds), Math.round(this.width / 8)];
    for (let lane = 0; share !== undefined && lane < lanes; lane++) {
      dot(pen, along(this.#shifted((lane + 0.5) / lanes - 0.5), 0.95 * share), 2.6, this.color);
    }
  }
}

// Goes round everything: under it or over it in a wide panel, and past its right in a narrow one.
class Loop extends Link {
  constructor(...given) {
    super(...given);
    const { source, target, spec, setting } = this;
    const axis = Number(!setting.isNarrow);
    const ends = Object.values(setting.blocks).map((block) => (axis ? block.y + block.height : block.x + block.width));
    const outside = Math.max(...ends) + LOOP_CLEARANCE;
    const far = { centre: [Infinity, Infinity] };
    const [start, end] = [source, target].map((block) => port(block, far, axis));
    this.corners = [start, start.with(axis, outside), end.with(axis, outside), end];
    this.lengths = this.corners.slice(1).map((corner, i) => Math.hypot(corner[0] - this.corners[i][0], corner[1] - this.corners[i][1]));
    this.labelAt = between(this.corners[1], this.corners[2], 0.5).map((at, i) => at - (!axis && !i ? 3.5 * spec.label.length : 0));
  }

  drawStill(pen) {
    const [start, first, second, end] = this.corners;
    stroke(pen, this.color, 2, 0.7, () => {
      pen.moveTo(...start);
      pen.arcTo(...first, ...second, LOOP_CLEARANCE / 2);
      pen.arcTo(...second, ...end, LOOP_CLEARANCE / 2);
      pen.lineTo(...end);
    });
    const barbs = [-4, 4].map((side) => end.map((at, i) => at + (second[i] === at ? side : 6)));
    line(pen, [barbs[0], end, barbs[1]], this.color, 2);
  }

  draw(pen, time, seconds) {
    const share = this.progress(time, seconds);
    if (share === undefined) return;
    let [left, leg] = [share * this.lengths.reduce((sum, length) => sum + length), 0];
    while (leg < 2 && left > this.lengths[leg]) left -= this.lengths[leg++];
    const at = between(this.corners[leg], this.corners[leg + 1], left / this.lengths[leg]);
    glow(pen, at, 12, this.color, 1);
    dot(pen, at, 4, this.color);
  }
}

export const LINKS = { wires: Wires, band: Band, loop: Loop };
