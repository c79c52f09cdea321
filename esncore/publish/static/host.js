// The board's host in a published file. It answers from frames that were computed beforehand.
import { Board } from "../board/board.js";
import { el } from "../board/dom.js";
import { Recording, unpacked } from "./recording.js";

const LINK_EVERY_MS = 350; // browsers limit how often the address may change
const PATIENCE_MS = 150;
const TRACKING = /^utm_|clid$/; // what mail and social sites add to a link
const OFFLINE = "This step could not be loaded. Check your connection, or reload the page if the course has changed.";
const ABOUT =
  "Every picture here was computed beforehand by esncore, so a slider rests on fixed stops. To change any " +
  "setting, draw your own digits or use your own files, install esncore on your computer and run its dashboard.";

// `page` is "lessons" or "figure". `pages` pairs each lesson's name with its two packed files.
export async function start({ page, pages, plotly, credits }) {
  const isCourse = page === "lessons";
  const href = new URL(isCourse ? "./course.css" : "./figure.css", import.meta.url);
  const link = (sheet) => new Promise((onload) => document.head.append(el("link", { rel: "stylesheet", href: sheet, onload })));
  await Promise.all([new URL("./theme.css", import.meta.url), href].map(link));
  const frames = new Frames(new Map(pages));
  let linkTimer, step;
  const address = () => Object.assign(new URL(location), { search: board.channel.link }).href;
  const writeLink = () => {
    linkTimer = clearTimeout(linkTimer);
    const { lesson } = board.channel.values;
    if (isCourse && address() !== location.href) history[step && step !== lesson ? "pushState" : "replaceState"](null, "", address());
    step = lesson;
  };
  const ask = async (request) => {
    const reply = await frames.answer(request);
    const share = [["text", "This link opens the step as you see it."], ["code", address()]];
    return request.action ? { ...reply, dialog: { title: "Share", tabs: { "": share } } } : reply;
  };
  const show = ({ values }, isPainted) => {
    document.documentElement.classList.toggle("esn-projected", Boolean(values.present));
    linkTimer ??= setTimeout(writeLink, LINK_EVERY_MS);
    if (isPainted) frames.workAhead();
  };
  const host = { ask, show, open() {}, plotly: loadPlotly(plotly), uploads: new Map(), offline: OFFLINE };
  const board = new Board(page, isCourse ? location.search.slice(1) : "", host);
  addEventListener("popstate", () => {
    [board.channel.link, step] = [location.search.slice(1), undefined];
    board.refresh();
  });
  for (const kind of ["pointerup", "keyup"]) addEventListener(kind, writeLink, true);
  const onclick = () => board.dialog.show({ title: "About", tabs: { esncore: [["text", ABOUT]], Credits: [["code", credits]] } });
  document.body.append(board.element, el("footer", {}, el("span", {}, ABOUT, " "), el("button", { onclick }, isCourse ? "Credits" : "esncore")));
}

async function loadPlotly(file) {
  if (!file) return undefined;
  const src = URL.createObjectURL(new Blob([await (await unpacked(file)).blob()], { type: "text/javascript" }));
  await new Promise((onload) => document.head.append(el("script", { src, charset: "utf-8", onload })));
  return window.Plotly;
}

// Stands in for board/protocol.py.
class Frames {
  #recordings = new Map();
  #current;
  #notices;

  constructor(files) {
    this.files = files;
  }

  #recording(name) {
    const forget = (error) => this.#recordings.delete(name) && Promise.reject(error);
    if (!this.#recordings.has(name)) this.#recordings.set(name, Recording.open(this.files.get(name)).catch(forget));
    return this.#recordings.get(name);
  }

  // Once a lesson is painted, its other frames load while the visitor reads.
  workAhead() {
    this.#current?.loadRest().catch(() => {});
  }

  async answer({ link, changes, have }) {
    const [first] = this.files.keys();
    const isArrival = !this.#current;
    let given = Object.fromEntries(new URLSearchParams(link));
    if ("lesson" in changes && changes.lesson !== (given.lesson ?? first)) given = { present: given.present };
    const { lesson: asked = first, ...wanted } = { ...given, ...changes };
    const lesson = this.files.has(asked) ? asked : first;
    const recording = (this.#current = await this.#recording(lesson));
    const { places, notices } = placed(recording, wanted);
    if (lesson !== asked) notices.unshift(`There is no lesson “${asked}” here.`);
    if (isArrival || Object.keys(changes).length) this.#notices = isArrival ? notices : [];

    const frame = recording.frame(places);
    const isReady = () => frame.every(([, number]) => recording.has(number));
    if (!isReady()) await Promise.race([recording.loadRest(), new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
    const parts = frame.filter(([, number]) => recording.has(number)).map(([name, number]) => [name, `${lesson} ${number}`, number]);
    const axes = Object.entries(recording.axes);
    const changed = axes.filter(([name, axis]) => places[name] !== axis.opening).map(([name, axis]) => [name, axis.texts[places[name]]]);
    const error = parts.find(([name]) => name === "error");
    return {
      link: new URLSearchParams([...(lesson ? [["lesson", lesson]] : []), ...changed]).toString(),
      values: { lesson, ...Object.fromEntries(axes.map(([name, axis]) => [name, axis.values[places[name]]])) },
      notices: [...this.#notices, ...recording.notices],
      missing: {},
      stale: [],
      busy: isReady() ? null : { doing: "Loading" },
      error: error ? recording.body(error[2]) : "",
      parts: Object.fromEntries(parts),
      bodies: Object.fromEntries(parts.filter(([, digest]) => !have.includes(digest)).map(([, digest, number]) => [digest, recording.body(number)])),
    };
  }
}

// Each axis's place for the wanted values, and a notice for each that cannot be shown as it is.
function placed(recording, wanted) {
  const places = Object.fromEntries(Object.entries(recording.axes).map(([name, axis]) => [name, axis.opening]));
  const notices = [];
  for (const [name, value] of Object.entries(wanted).filter(([key, each]) => each != null && !TRACKING.test(key))) {
    const place = Object.hasOwn(places, name) ? recording.place(name, value) : -1;
    if (place < 0) {
      notices.push(`The link’s “${name.slice(0, 40)}” cannot be set like that on a published page.`);
      continue;
    }
    const stop = recording.axes[name].values[(places[name] = place)];
    if (typeof stop === "number" && stop !== Number(value)) notices.push(`The link’s ${name} is shown at the nearest computed value, ${stop}.`);
  }
  return { places, notices };
}
