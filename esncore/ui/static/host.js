// The board's host inside Streamlit: the connection, the address bar and moving between pages.
import { Board } from "../board/board.js";
import { Connection } from "./connection.js";

const ROOT = new URL("../../", import.meta.url);
const LINK_EVERY_MS = 350; // browsers limit how often the address may change
const DISPLAY = ["present", "hide"];

// plotly.js as the server's Python package ships it; nothing comes from another host.
const plotly = new Promise((resolve, reject) => {
  const src = new URL("../plotly/plotly.min.js", import.meta.url);
  const onload = () => resolve(window.Plotly);
  document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror: reject }));
});
const connection = new Connection(new URL(`../socket?address=${encodeURIComponent(ROOT)}`, import.meta.url));
const uploads = new Map();
const lastLinks = new Map();
let board, linkTimer, scrollDue;
const scroller = () => document.querySelector("[data-testid=stMain]");

const pageInAddress = () => location.pathname.slice(ROOT.pathname.length).replace(/\/$/, "") || "home";
const pairs = (isStreamlits) => location.search.slice(1).split("&").filter((pair) => pair.startsWith("embed") === isStreamlits);
const embedding = pairs(true);
const inAddress = () => ({ page: pageInAddress(), link: pairs(false).join("&"), scroll: history.state?.scroll });
// The address as it was loaded or gone back to. Streamlit's own links carry no query.
let visited = inAddress();
addEventListener("popstate", () => {
  visited = inAddress();
  if (board?.page === visited.page) start(board.page, board.element.parentNode);
});
connection.onclose = () => board?.refresh();

export function mount(page, parent) {
  if (board?.page !== page) return start(page, parent);
  if (board.element.parentNode !== parent) parent.append(board.element);
  board.paint(); // the theme may have changed
}

function start(page, parent) {
  const { link, scroll = 0 } = visited?.page === page ? visited : { link: withDisplay(lastLinks.get(page)) };
  [visited, scrollDue] = [undefined, scroll];
  board?.close();
  board = new Board(page, link, { ask: (...message) => connection.ask(...message), show, open, plotly, uploads });
  parent.append(board.element);
}

// Presenting and hidden controls follow the visitor from page to page.
function withDisplay(link = "") {
  const [query, current] = [link, lastLinks.get(board?.page)].map((each) => new URLSearchParams(each));
  for (const name of DISPLAY) {
    query.delete(name);
    current.getAll(name).forEach((value) => query.append(name, value));
  }
  return query.toString();
}

function show({ link, values }, isPainted) {
  if (isPainted && scrollDue !== undefined) {
    scroller()?.scrollTo(0, scrollDue);
    scrollDue = undefined;
  }
  lastLinks.set(board.page, link);
  document.documentElement.classList.toggle("esn-projected", values.present);
  linkTimer ??= setTimeout(writeLink, LINK_EVERY_MS);
}

function writeLink() {
  linkTimer = clearTimeout(linkTimer);
  const link = lastLinks.get(board.page);
  const scroll = scrollDue ?? scroller()?.scrollTop;
  const isSame = link === inAddress().link && scroll === history.state?.scroll;
  if (link === undefined || pageInAddress() !== board.page || isSame) return;
  const query = [link, ...embedding].filter(Boolean).join("&");
  history.replaceState({ ...history.state, scroll }, "", query ? `?${query}` : location.pathname);
}

// Streamlit follows the history, so this changes the page without reloading it.
function open(href) {
  const url = new URL(href, ROOT);
  url.search = withDisplay(url.search || lastLinks.get(href));
  writeLink();
  history.pushState({}, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}

// Before a click or a reload leaves the page, its address must be up to date.
for (const kind of ["pointerup", "keyup", "scrollend", "beforeunload"]) addEventListener(kind, () => board && writeLink(), true);
