// A plot's panel: its title and caption, a graph for each run, and the ways to point at it.
import { el } from "./dom.js";
import { Graph } from "./graph.js";
import { savePicture } from "./picture.js";
import { ARROWS, Pointer } from "./pointer.js";

export class PlotPanel {
  #graphs = [];

  constructor(spec, inputs, plotly) {
    Object.assign(this, { spec, inputs, plotly, part: `figure:${spec.name}` });
    const action = (label, title, onclick, attributes) => el("button", { title, onclick, ...attributes }, label);
    const save = (format) =>
      action(format.toUpperCase(), `Save “${spec.title}” as ${format.toUpperCase()}`, () => this.#save(format));
    const unzoom = () => this.#graphs.forEach((graph) => graph.unzoom());
    this.area = el("div", { class: "esn-graphs", role: "group", "aria-label": spec.title });
    if (spec.click) {
      Object.assign(this.area, { tabIndex: 0, ariaLabel: `${spec.title}: pick a cell with the arrow keys, and press Enter` });
      this.area.addEventListener("keydown", (event) => this.#pressKey(event));
    }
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

  async #save(format) {
    const views = this.#graphs.map((graph) => graph.view);
    if (this.pointer) views[0].data.push(this.pointer.trace(views[0].layout.font.color));
    if (views.length > 1) [views[0].label, views[1].label] = ["B, now", "A, pinned"];
    if (views.length) savePicture(await this.plotly, views.reverse(), this.spec.name, format);
  }

  #pressKey(event) {
    const [graph] = this.#graphs;
    if (ARROWS[event.key]) graph?.stepCell(graph.cell ? ARROWS[event.key] : [0, 0]);
    else if (event.key === "Enter" && graph?.cell) this.inputs.act([this.spec.click, graph.cell.join()]);
    else return;
    event.preventDefault();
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
