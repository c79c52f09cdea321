// One builder for each kind of control that board/controls.py describes.
// A builder gets the spec, `set(value)` and the board's inputs, and returns {beside, below, show(value)}.
import { arrange, clamp, el, onDrag } from "./dom.js";
import { fileControl } from "./upload.js";

const FOCUSABLE = "input:is([type=range], [type=checkbox], [type=text]), select, button";
const described = (spec) => ({ "aria-label": spec.label, "aria-description": spec.help });

function numberField(spec, set) {
  const field = el("input", {
    type: "number",
    class: "esn-number",
    min: spec.low,
    max: spec.high,
    step: spec.integer ? 1 : "any",
    placeholder: spec.auto ? "auto" : null,
    ...described(spec),
    "aria-label": `${spec.label}, typed`,
    onchange: () => {
      const typed = spec.auto && field.value === "" ? 0 : field.valueAsNumber;
      const value = spec.integer ? Math.round(typed) : typed;
      if (Number.isFinite(value)) shown = clamp(value, spec.low, spec.high);
      field.value = text(shown);
      set(shown);
    },
  });
  let shown;
  const text = (value) => (spec.auto && value === 0 ? "" : value);
  const show = (value) => {
    if (value !== shown) field.value = text((shown = value)); // never over what is being typed
  };
  return { field, show };
}

function slider(spec, set) {
  const { field, show } = numberField(spec, set);
  const last = spec.stops.length - 1;
  const range = el("input", {
    type: "range",
    min: 0,
    max: last,
    ...described(spec),
    oninput: () => set(spec.stops[range.value]),
  });
  // The box's own arrows would add 1, which is more than many whole ranges.
  field.addEventListener("keydown", (event) => {
    const [now, stops] = [field.valueAsNumber || 0, spec.stops];
    const next = { ArrowUp: stops.find((stop) => stop > now), ArrowDown: stops.findLast((stop) => stop < now) };
    if (!(event.key in next) || (spec.integer && !spec.snaps)) return;
    event.preventDefault();
    if (next[event.key] !== undefined) set(next[event.key]);
  });
  return {
    beside: field,
    below: range,
    show(value) {
      const above = spec.stops.findIndex((stop) => stop >= value);
      range.value = above < 0 ? last : above;
      range.setAttribute("aria-valuetext", value);
      show(value);
    },
  };
}

function stepper(spec, set) {
  const { field, show } = numberField(spec, set);
  const onclick = () => set(clamp(field.valueAsNumber + 1, spec.low, spec.high));
  const next = el("button", { onclick, "aria-label": `Next ${spec.label.toLowerCase()}` }, "Next");
  return { beside: el("span", { class: "esn-stepper" }, next, field), show };
}

function choice(spec, set) {
  const isShort = spec.options.reduce((sum, [, label]) => sum + label.length + 3, 0) <= 36;
  const shown = (value) => (spec.options.some(([each]) => each === value) ? value : spec.inUse?.[0]);
  if (!isShort) {
    const options = spec.options.map(([value, label]) => el("option", { value }, label));
    const select = el("select", { ...described(spec), onchange: () => set(select.value) }, ...options);
    return { beside: select, show: (value) => (select.value = shown(value)) };
  }
  const buttons = spec.options.map(([value, label]) =>
    el("button", { onclick: () => set(value) }, label),
  );
  return {
    below: el("div", { class: "esn-segments", role: "group", ...described(spec) }, ...buttons),
    show: (value) =>
      buttons.forEach((button, i) => (button.ariaPressed = spec.options[i][0] === shown(value))),
  };
}

function toggle(spec, set) {
  const onchange = () => set(box.checked);
  const box = el("input", { type: "checkbox", role: "switch", ...described(spec), onchange });
  return { beside: box, show: (value) => (box.checked = value) };
}

function text(spec, set) {
  const field = el("input", { type: "text", ...described(spec), onchange: () => set(field.value) });
  return {
    beside: field,
    show(value) {
      if (document.activeElement !== field) field.value = value;
    },
  };
}

// While nothing is picked, the names that the run uses stand as picked.
function names(spec, set, inputs) {
  const list = el("div", { class: "esn-names", role: "group", ...described(spec) });
  const chips = new Map();
  let picked = [];
  const chip = (name) => {
    const without = (list) => list.filter((n) => n !== name);
    const onclick = () => {
      if (picked.includes(name)) return set(without(picked));
      const others = Object.entries(spec.apartFrom ?? {}).map(([other, list]) => [other, without(list)]);
      inputs.set({ ...Object.fromEntries(others), [spec.name]: [...picked, name] });
    };
    if (!chips.has(name)) chips.set(name, el("button", { onclick }, name));
    chips.get(name).ariaPressed = picked.includes(name);
    return chips.get(name);
  };
  return {
    below: list,
    show(value) {
      picked = value.length ? value : (spec.inUse ?? []);
      arrange(list, [...new Set([...spec.options, ...value])].map(chip));
    },
  };
}

// Every other point of each stroke, and its last.
const thinned = (strokes) => strokes.map((stroke) => stroke.filter((_, i) => i % 2 === 0 || i === stroke.length - 1));

function sketch(spec, set) {
  const size = 280;
  const canvas = el("canvas", { width: size, height: size, role: "img", ...described(spec) });
  let strokes = [];
  onDrag(canvas, (event, isFirst) => {
    if (strokes.flat().length >= spec.maxPoints) strokes = thinned(strokes).slice(-spec.maxPoints / 4);
    const point = [event.offsetX / canvas.clientWidth, event.offsetY / canvas.clientHeight];
    const rounded = point.map((v) => Math.round(clamp(v, 0, 1) * 100) / 100);
    if (isFirst) set([...strokes, [rounded]]);
    else set([...strokes.slice(0, -1), [...(strokes.at(-1) ?? []), rounded]]);
  });
  return {
    beside: el("button", { onclick: () => set([]) }, "Clear"),
    below: canvas,
    show(value) {
      strokes = value;
      const pen = canvas.getContext("2d");
      pen.clearRect(0, 0, size, size);
      pen.beginPath();
      Object.assign(pen, { lineWidth: size / 14, lineCap: "round", lineJoin: "round" });
      pen.strokeStyle = "#E69F00";
      for (const stroke of strokes) {
        pen.moveTo(stroke[0][0] * size, stroke[0][1] * size);
        for (const [x, y] of stroke) pen.lineTo(x * size + 0.01, y * size);
      }
      pen.stroke();
    },
  };
}

const BUILDERS = { slider, stepper, choice, switch: toggle, text, names, sketch, file: fileControl };

export function control(spec, inputs) {
  const set = (value) => inputs.set({ [spec.name]: value });
  const { beside, below, show, ...more } = BUILDERS[spec.kind](spec, set, inputs);
  const label = el("span", {}, spec.label, spec.symbol && el("i", {}, spec.symbol));
  const element = el(
    "div",
    { class: `esn-control esn-${spec.kind}-control${spec.ofTab ? " esn-of-tab" : ""}`, "data-name": spec.name },
    el("div", { class: "esn-control-head" }, label, beside),
    below,
    el("p", { class: "esn-help" }, spec.help),
  );
  return { ...more, element, show: (values) => spec.name in values && show(values[spec.name]) };
}

// The side panel: the first group in view, the others folded.
export class ControlPanel {
  element = el("div", { class: "esn-controls" });
  #controls = new Map();
  #folds = new Map();

  constructor(inputs) {
    this.inputs = inputs;
  }

  build(groups = []) {
    const before = this.#controls;
    this.#controls = new Map();
    const made = (spec) => {
      const key = JSON.stringify(spec);
      this.#controls.set(key, before.get(key) ?? control(spec, this.inputs));
      return this.#controls.get(key).element;
    };
    const folded = ({ title, controls }) => {
      if (!title) return controls.map(made);
      if (!this.#folds.has(title)) this.#folds.set(title, el("details", {}, el("summary", {}, title)));
      const fold = this.#folds.get(title);
      arrange(fold, [fold.firstChild, ...controls.map(made)]);
      return [fold];
    };
    const hadFocus = this.element.contains(document.activeElement);
    arrange(this.element, groups.flatMap(folded));
    if (hadFocus && !this.element.contains(document.activeElement)) this.element.querySelector(FOCUSABLE)?.focus();
    before.forEach((each, key) => this.#controls.has(key) || each.close?.());
  }

  show(values) {
    for (const each of this.#controls.values()) each.show(values);
  }

  close() {
    this.#controls.forEach((each) => each.close?.());
  }

  // A file dropped anywhere on the board goes to the first control that takes one.
  drop(event) {
    event.preventDefault();
    const [file] = event.dataTransfer.files;
    if (file) [...this.#controls.values()].find((each) => each.take)?.take(file);
  }

  find(name) {
    return this.element.querySelector(`[data-name="${CSS.escape(name)}"]`);
  }

  reveal(name) {
    const element = this.find(name);
    element?.closest("details")?.setAttribute("open", "");
    element?.querySelector(FOCUSABLE)?.focus();
  }
}

// A row of buttons, each of which sets values or asks for an action.
// Those that are `folded` are out of sight until one of them is on, or the one that `unfolds` is pressed.
export class ButtonRow {
  constructor(className, inputs) {
    this.element = el("div", { class: className });
    this.inputs = inputs;
    this.specs = [];
  }

  build(specs = []) {
    this.specs = specs;
    const buttons = specs.map((spec, i) => {
      const button = this.element.children[i] ?? el("button", { onclick: () => this.#press(this.specs[i]) });
      if (button.textContent !== spec.label) button.textContent = spec.label;
      button.className = spec.unfolds ? "esn-unfold" : spec.folded ? "esn-folded" : "";
      return Object.assign(button, { title: spec.help, ariaPressed: spec.pressed, disabled: !!spec.disabled });
    });
    arrange(this.element, buttons);
  }

  #press({ action, sets, unfolds }) {
    if (unfolds) {
      this.element.classList.add("esn-unfolded");
      this.element.querySelector(".esn-folded").focus();
    } else if (action) this.inputs.act(action);
    else this.inputs.set(sets);
  }

  pressKey(key) {
    const spec = this.specs.find((each) => each.keys?.includes(key) && !each.disabled);
    if (spec) this.#press(spec);
    return Boolean(spec);
  }
}
