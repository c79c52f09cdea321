// A plot that changes in place, follows the theme and keeps the visitor's zoom.
import { el } from "./dom.js";
import { Pointer } from "./pointer.js";

const INK = "#31333f"; // as in figures/colors.py
const PAPER = "#fefefe";
const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false };

let Plotly;

class Graph {
  element = el("div", { class: "esn-graph" });
  #figure;
  #held;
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
    if (!isHeld) this.#held = undefined;
    else if (isNew) this.#held ??= this.#currentFrame();
    this.#figure = json;
    if (isNew || (wasHeld && !isHeld)) this.#draw();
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
    Plotly.react(this.element, data, { ...layout, ...this.size }, CONFIG);
    if (isFirst) this.#listen();
    this.element.dispatchEvent(new Event("esncore-drawn", { bubbles: true }));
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
    this.#draw();
  }

  save(filename, format) {
    Plotly.downloadImage(this.element, { filename, format, scale: format === "png" ? 3 : 1, ...this.size });
  }

  close() {
    this.#figure = undefined;
    this.resizes.disconnect();
    Plotly?.purge(this.element);
  }
}

export class PlotPanel {
  #graphs = [];

  constructor(spec, inputs, plotly) {
    Object.assign(this, { spec, inputs, plotly, part: `figure:${spec.name}` });
    const action = (label, title, onclick, attributes) => el("button", { title, onclick, ...attributes }, label);
    const save = (format) =>
      action(format.toUpperCase(), `Save “${spec.title}” as ${format.toUpperCase()}`, () =>
        this.#graphs[0]?.save(spec.name, format),
      );
    const unzoom = () => this.#graphs.forEach((graph) => graph.unzoom());
    this.area = el("div", { class: "esn-graphs", role: "group", "aria-label": spec.title });
    this.element = el(
      "figure",
      { class: "esn-plot", "data-plot": spec.name, style: `flex-grow: ${spec.width}; --height: ${spec.height}` },
      el(
        "header",
        {},
        el("h2", {}, spec.title),
        action("Reset zoom", "Or double-click the plot", unzoom, { class: "esn-unzoom" }),
        save("svg"),
        save("png"),
      ),
      this.area,
      el("figcaption", {}, spec.caption),
    );
  }

  // `figures` is this run's figure, followed by the pinned run's if the two cannot share axes.
  draw(figures, theme, isHeld) {
    while (this.#graphs.length > figures.length) {
      this.#graphs.at(-1).close();
      this.#graphs.pop().element.parentNode.remove();
    }
    while (this.#graphs.length < figures.length) this.#addGraph();
    figures.forEach((figure, i) => this.#graphs[i].show(figure, theme, isHeld));
  }

  #addGraph() {
    const { click, playhead, pointer } = this.spec;
    const graph = new Graph(
      this.plotly,
      ({ data, x, y }) => {
        if (playhead) this.inputs.seek(x);
        if (click) this.inputs.act([click, data.type === "heatmap" ? `${x},${y}` : `${x}`]);
      },
      () => this.pointer?.place(),
    );
    const frame = el("div", { class: "esn-frame" }, graph.element);
    if (pointer && !this.#graphs.length) {
      this.pointer = new Pointer(graph.element, this.spec, this.inputs.set);
      frame.append(this.pointer.element);
      this.pointer.show(this.values);
    }
    this.#graphs.push(graph);
    this.area.append(frame);
  }

  showTime(seconds) {
    if (this.spec.playhead) this.#graphs.forEach((graph) => graph.showTime(seconds));
  }

  show(values) {
    this.values = values;
    this.pointer?.show(values);
  }

  close() {
    this.#graphs.forEach((graph) => graph.close());
  }
}
