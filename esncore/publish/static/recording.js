// Looks up the frames that publish/recording.py computed. It works out nothing itself.
import { bytes } from "../board/dom.js";

const ABSENT = -1;

export async function unpacked({ src, text }) {
  // A page on the disk may not fetch a file, but it may run one as a script.
  const loaded = (resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src, onerror: reject });
    script.onload = () => resolve(script.packed) || script.remove();
    document.head.append(script);
  };
  const packed = new Blob([bytes(text ?? (await new Promise(loaded)))]);
  return new Response(packed.stream().pipeThrough(new DecompressionStream("gzip")));
}

export class Recording {
  #rest;

  // The first file is enough to open the page, and the second has the other frames.
  static async open([first, second]) {
    return Object.assign(new Recording(), await (await unpacked(first)).json(), { second });
  }

  loadRest() {
    const add = ({ values }) => (this.values = this.values.concat(values));
    this.#rest ??= unpacked(this.second).then((file) => file.json()).then(add);
    return this.#rest.catch((error) => {
      this.#rest = undefined;
      throw error;
    });
  }

  // The place on an axis of a value, or of a link's text. A number gets the nearest stop.
  place(name, given) {
    const { values, texts } = this.axes[name];
    const exact = (typeof given === "string" ? texts : values).indexOf(given);
    if (exact >= 0 || typeof values[0] !== "number" || !Number.isFinite(Number.parseFloat(given))) return exact;
    const distances = values.map((value) => Math.abs(value - Number.parseFloat(given)));
    return distances.indexOf(Math.min(...distances));
  }

  // The number of each part, at these places on the axes.
  frame(places) {
    const cell = (axes) => axes.reduce((index, name) => index * this.axes[name].values.length + places[name], 0);
    const found = Object.entries(this.tables).map(([name, { axes, cells }]) => [name, cells[cell(axes)]]);
    return found.filter(([, number]) => number !== ABSENT);
  }

  has(number) {
    return number < this.values.length;
  }

  body(number) {
    const whole = (value) => {
      if (typeof value !== "object" || value === null) return value;
      if (Array.isArray(value)) return value.map(whole);
      if ("$ref" in value) return this.body(value.$ref);
      if ("$file" in value) return bytes(value.$file).buffer;
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, whole(item)]));
    };
    return whole(this.values[number]);
  }
}
