// A plot that changes in place, follows the theme and keeps the visitor's zoom.
import { clamp, el } from "./dom.js";
import { outline, redrawTraces } from "./traces.js";

const INK = "#31333f"; // as in figures/colors.py
const PAPER = "#fefefe";
const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false };

let Plotly;

export class Graph {
  // A layer of its own. Otherwise each change, which may come to dim it, makes and drops one.
  element = el("div", { class: "esn-graph", style: "will-change: opacity" });
  #figure;
  #held;
  #lastFrame;
  #zoom = {};
  #playheads = [];

  constructor(plotly, onClick, onDrawn) {
    Object.assign(this, { onClick, onDrawn });
    plotly.then((loaded) => {
      Plotly = loaded;
      this.#draw();
    });
    this.resizes = new ResizeObserver(([{ contentRect }]) => {
      this.size = { width: contentRect.width, height: contentRect.height };
      this.#draw();
    });
    this.resizes.observe(this.element);
  }

  // While `isHeld`, the fitted axes and the margins stay as they were.
  show(figure, theme, isHeld) {
    const json = JSON.stringify(figure).replaceAll(INK, theme.ink).replaceAll(PAPER, theme.paper);
    const isNew = json !== this.#figure;
    const wasHeld = Boolean(this.#held);
    const isDone = wasHeld && !isHeld && this.#swapPictures(json);
    if (!isHeld) this.#held = undefined;
    else if (isNew) this.#held ??= this.#currentFrame();
    this.#figure = json;
    if (!isDone && (isNew || (wasHeld && !isHeld))) this.#draw();
  }

  // Pictures on fixed axes need no whole redraw after a drag. Tells whether these were such.
  #swapPictures(json) {
    const [{ data, layout }, last] = [JSON.parse(json), this.#lastFrame];
    if (!last || layout.meta.fitted.length || data.some(({ type }) => type !== "heatmap")) return false;
    const { layout: before } = JSON.parse(this.#figure);
    if (outline(data, layout) !== outline(last.data, before)) return false;
    if (!redrawTraces(this.element, data, last.data)) return false;
    data.forEach((trace, i) => Object.assign(this.element.data[i], trace)); // for zooming and saving
    this.#lastFrame = undefined;
    return true;
  }

  // plotly.js has no public way to the margins that it chose, nor from data to pixels.
  #currentFrame() {
    if (!this.element._fullLayout) return undefined;
    const { layout } = JSON.parse(this.#figure);
    const { l, r, t, b } = this.element._fullLayout._size;
    const axes = layout.meta.fitted.map((name) => [name, layout[name]]);
    return { ...Object.fromEntries(axes), margin: { l, r, t, b, autoexpand: false } };
  }

  // A line on each x axis. They are elements of their own, so moving them redraws no plot.
  showTime(seconds) {
    const layout = this.element._fullLayout ?? {};
    const axes = Object.keys(layout).filter((name) => name.startsWith("xaxis"));
    axes.forEach((name, i) => {
      const [x, y] = [layout[name], layout.yaxis];
      const line = (this.#playheads[i] ??= this.element.parentNode.appendChild(el("div", { class: "esn-playhead" })));
      const pixels = x.d2p(seconds);
      line.hidden = pixels < 0 || pixels > x._length;
      Object.assign(line.style, { height: `${y._length}px`, translate: `${x._offset + pixels}px ${y._offset}px` });
    });
  }

  #draw() {
    if (!Plotly || !this.#figure || !this.size?.width) return;
    const { data, layout } = JSON.parse(this.#figure);
    Object.assign(layout, structuredClone(this.#held));
    for (const [axis, range] of Object.entries(this.#zoom)) {
      if (layout[axis]) Object.assign(layout[axis], { range: [...range], autorange: false });
    }
    // A finger on a plot should scroll the page, not zoom.
    if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false;
    const isFirst = !this.element.on;
    Object.assign(layout, this.size);
    const last = this.#lastFrame;
    this.#lastFrame = this.#held && { outline: outline(data, layout), data: structuredClone(data) };
    if (last && last.outline === this.#lastFrame?.outline && redrawTraces(this.element, data, last.data)) return;
    Plotly.react(this.element, data, { ...layout, datarevision: performance.now() }, CONFIG);
    if (isFirst) this.#listen();
    this.onDrawn();
  }

  #listen() {
    this.element.on("plotly_relayout", (changes) => {
      for (const key of Object.keys(changes).filter((each) => each.includes(".range"))) {
        const axis = key.split(".")[0];
        this.#zoom[axis] = [...this.element.layout[axis].range];
      }
      this.element.classList.toggle("esn-zoomed", Object.keys(this.#zoom).length > 0);
    });
    this.element.on("plotly_doubleclick", () => this.unzoom());
    this.element.on("plotly_click", ({ points }) => this.onClick(points[0]));
  }

  unzoom() {
    this.#zoom = {};
    this.element.classList.remove("esn-zoomed");
    Plotly.purge(this.element);
    this.#lastFrame = undefined;
    this.#draw();
  }

  // As it is drawn now, zoom included.
  get view() {
    return { data: [...this.element.data], layout: this.element.layout };
  }

  // Steps over the cells of a map whose axes count them, and shows that cell's hover text.
  stepCell([across, down]) {
    const { xaxis, yaxis } = this.element.layout;
    const isMap = this.element.data[0].type === "heatmap";
    const [x = 0, y = 0] = this.cell ?? [];
    this.cell = [clamp(x + across, 0, xaxis.range[1] - 0.5), ...(isMap ? [clamp(y - down, 0, yaxis.range[1] - 0.5)] : [])];
    Plotly.Fx.hover(this.element, { xval: this.cell[0], yval: this.cell[1] });
  }

  close() {
    this.#figure = undefined;
    this.resizes.disconnect();
    Plotly?.purge(this.element);
  }
}
