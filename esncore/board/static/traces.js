// Redraws a plot's traces and leaves its axes, legend and labels alone. For the frames of a drag,
// that is several times as fast as Plotly.react, which has no public way to do less.
const POSITIONS = ["x", "y", "z", "text"];
const ON_HOVER = ["customdata", "hovertext"];
const ARRAYS = { f4: Float32Array, f8: Float64Array, u1: Uint8Array };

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
      if (!moveMarkers(graph, trace, subplot)) replot(graph, trace, subplot);
    }
    return true;
  } catch {
    return false;
  }
}

// plotly.js would style each marker again.
function moveMarkers(graph, { mode, index, x, y }, { xaxis, yaxis }) {
  if (mode !== "markers") return false;
  const markers = graph.querySelectorAll(`.trace${graph._fullData[index].uid} .point`);
  if (markers.length !== x.length) return false;
  markers.forEach((marker, i) => marker.setAttribute("transform", `translate(${xaxis.c2p(x[i])},${yaxis.c2p(y[i])})`));
  return true;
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
  const text = atob(array.bdata);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const values = new ARRAYS[array.dtype](bytes.buffer);
  const [rows, width] = array.shape.split(",").map(Number);
  return width ? Array.from({ length: rows }, (_, row) => values.subarray(row * width, (row + 1) * width)) : values;
}
