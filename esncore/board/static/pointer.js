// Lets a drag anywhere over a plot's first axes set two values. The marker never waits.
import { clamp, el, onDrag } from "./dom.js";

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_STEP_PIXELS = 8;

export class Pointer {
  marker = el("div", { class: "esn-marker" });

  constructor(graph, { pointer, title }, set) {
    Object.assign(this, { graph, specs: pointer, set });
    const label = `${title}: move the marker with the arrow keys`;
    this.element = el("div", { class: "esn-pad", tabindex: 0, role: "application", "aria-label": label }, this.marker);
    onDrag(this.element, (event) => this.#moveTo([event.offsetX, event.offsetY]));
    this.element.addEventListener("keydown", (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      const step = ({ snaps, stops }, i) => Math.max(KEY_STEP_PIXELS, snaps ? this.axes[i]._length / (stops.length - 2) : 0);
      this.#moveTo(this.pixels.map((at, i) => at + ARROWS[event.key][i] * step(this.specs[i], i)));
    });
  }

  // plotly.js has no public conversion between pixels and data.
  get axes() {
    const layout = this.graph._fullLayout;
    return layout && [layout.xaxis, layout.yaxis];
  }

  #moveTo(pixels) {
    const entries = this.specs.map(({ name, low, high, integer, stops, snaps }, i) => {
      const value = this.axes[i].p2d(clamp(pixels[i], 0, this.axes[i]._length));
      const nearer = (a, b) => (Math.abs(a - value) < Math.abs(b - value) ? a : b);
      if (snaps) return [name, stops.reduce(nearer)];
      return [name, clamp(integer ? Math.round(value) : Number(value.toPrecision(4)), low, high)];
    });
    this.set(Object.fromEntries(entries));
  }

  // The marker as a trace, for a saved picture.
  trace(color) {
    const [x, y] = this.axes.map((axis, i) => [axis.p2d(this.pixels[i])]);
    return { x, y, mode: "markers", showlegend: false, marker: { symbol: "circle-open", size: 16, color, line: { width: 3 } } };
  }

  show(values) {
    this.values = values;
    this.place();
  }

  place() {
    if (!this.axes || !this.values) return;
    const [x, y] = this.axes;
    this.element.style.cssText = `left: ${x._offset}px; top: ${y._offset}px; width: ${x._length}px; height: ${y._length}px`;
    this.pixels = this.axes.map((axis, i) => clamp(axis.d2p(this.values[this.specs[i].name]), 0, axis._length));
    this.marker.style.translate = `${this.pixels[0]}px ${this.pixels[1]}px`;
  }
}
