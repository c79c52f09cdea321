// Redraws a plot's traces and leaves its axes, legend and labels alone. For the frames of a drag,
// that is several times as fast as Plotly.react, which has no public way to do less.
import { bytes } from "./dom.js";

const POSITIONS = ["x", "y", "z", "text"];
const ON_HOVER = ["customdata", "hovertext"];
const ARRAYS = { f4: Float32Array, f8: Float64Array, u1: Uint8Array };
const FARTHEST_PIXEL = 1e4; // plotly.js cuts off lines that reach much further
const MOST_PATHS = 16; // each costs the browser more than hundreds of points do

// Two figures with the same outline differ only in what `redrawTraces` can change.
export function outline(data, layout) {
  const isKept = ([key]) => !POSITIONS.includes(key) && !ON_HOVER.includes(key);
  return JSON.stringify([data.map((trace) => Object.entries(trace).filter(isKept)), layout]);
}

// Tells whether it could. It cannot for an empty trace, or if plotly.js has changed inside.
export function redrawTraces(graph, data, before) {
  const isChanged = ({ index }) => POSITIONS.some((key) => JSON.stringify(data[index][key]) !== JSON.stringify(before[index][key]));
  try {
    for (const trace of graph._fullData.filter(isChanged)) {
      for (const key of POSITIONS.filter((each) => each in data[trace.index])) trace[key] = decoded(data[trace.index][key]);
      const subplot = graph._fullLayout._plots[trace.xaxis + trace.yaxis];
      if (!reshape(graph, trace, subplot)) replot(graph, trace, subplot);
    }
    return true;
  } catch {
    return false;
  }
}

// Gives the paths of a plain scatter trace new shapes, where plotly.js would build and style them again.
function reshape(graph, trace, { xaxis, yaxis }) {
  if (trace.type !== "scatter" || trace.fill !== "none" || trace.mode.includes("text") || trace.x?.length !== trace.y.length) return false;
  const group = graph.querySelector(`.trace${trace.uid}`);
  const pixels = (values, axis) => Array.from(values, (value) => Math.round(10 * axis.c2p(value ?? NaN)) / 10);
  const [xs, ys] = [pixels(trace.x, xaxis), pixels(trace.y, yaxis)];
  if (!group || [xs, ys].some((values) => values.some((value) => Math.abs(value) > FARTHEST_PIXEL))) return false;
  const places = xs.map((x, i) => (isNaN(x + ys[i]) ? null : `${x},${ys[i]}`));
  return (
    (!trace.mode.includes("lines") || reshapeLines(group, trace.line, places)) &&
    (!trace.mode.includes("markers") || reshapeMarkers(group, trace.marker, places))
  );
}

function reshapeLines(group, { shape }, places) {
  const paths = [...group.querySelectorAll(".js-line")];
  if (shape !== "linear" || !paths.length) return false;
  const stretches = places.map((place, i) => (place ? `${places[i - 1] ? "L" : " M"}${place}` : "")).join("").trim().split(" ");
  // The browser draws in tiles, and skips the paths that lie outside one.
  setShapes(paths, stretches.length === paths.length && paths.length <= MOST_PATHS ? stretches : [stretches.join("")]);
  return true;
}

// Opaque dots that all look alike become one path.
function reshapeMarkers(group, marker, places) {
  const paths = [...group.querySelectorAll(".point")];
  const isUniform = ["color", "size"].every((key) => typeof marker[key] !== "object");
  if (paths.length && isUniform && marker.opacity === 1 && marker.symbol === "circle") {
    const r = marker.size / 2;
    const dot = `m${r},0a${r},${r} 0 1 1 ${-2 * r},0a${r},${r} 0 1 1 ${2 * r},0Z`;
    paths[0].removeAttribute("transform");
    setShapes(paths, [places.map((place) => (place ? `M${place}${dot}` : "")).join("")]);
    return true;
  }
  if (paths.length !== places.length || places.includes(null)) return false;
  paths.forEach((path, i) => path.setAttribute("transform", `translate(${places[i]})`));
  return true;
}

function setShapes(paths, shapes) {
  paths.forEach((path, i) => (i < shapes.length ? path.setAttribute("d", shapes[i]) : path.remove()));
}

function replot(graph, trace, subplot) {
  const kind = trace._module;
  if (!trace.z) trace._length = trace.y.length;
  if (trace.visible !== true || trace._length === 0) throw new RangeError("Nothing to move");
  const points = (graph.calcdata[trace.index] = kind.calc(graph, trace));
  Object.assign(points[0], { trace, t: points[0].t ?? {} });
  kind.crossTraceCalc?.(graph, subplot);
  const layer = subplot.plot.select(`.${kind.name}layer`);
  // Only as a transition does a plot leave the layer's other traces alone.
  if (kind.name === "scatter") return kind.plot(graph, subplot, [points], layer, { duration: 0 });
  const isInLayer = ([{ trace: other }]) => ["type", "xaxis", "yaxis"].every((key) => other[key] === trace[key]);
  kind.plot(graph, subplot, graph.calcdata.filter(isInLayer), layer);
  kind.style(graph);
}

// The other half of figures/encoding.py.
function decoded(array) {
  if (!array.bdata) return array;
  const values = new ARRAYS[array.dtype](bytes(array.bdata).buffer);
  const [rows, width] = array.shape.split(",").map(Number);
  return width ? Array.from({ length: rows }, (_, row) => values.subarray(row * width, (row + 1) * width)) : values;
}
