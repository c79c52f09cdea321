// The board's host inside a notebook: one board for each view of a widget.
import { Board } from "../board/board.js";
import { el } from "../board/dom.js";
import { Kernel } from "./kernel.js";

document.head.append(el("link", { rel: "stylesheet", href: "./notebook.css" }));

export function render({ model, el: element }) {
  let board;
  const kernel = new Kernel(model, () => board.refresh());
  const host = {
    ask: (request, content) => kernel.ask(request, content),
    show() {},
    open: (href) => kernel.tell("open", { href }),
    plotly: kernel.plotly(),
    uploads: new Map(),
    sharesPage: true,
  };
  const back = el("button", { class: "esn-back", onclick: () => kernel.tell("back") });
  // JupyterLab takes keys for commands to the cell, unless the focused element itself has this mark.
  const onfocusin = ({ target }) => target.setAttribute("data-lm-suppress-shortcuts", "true");
  const frame = el("div", { class: "esn-notebook", onfocusin }, back);
  element.append(frame);

  function start() {
    board?.close();
    board = new Board(model.get("_page"), "", host);
    board.element.tabIndex = -1; // a click anywhere on it gives it the keys
    frame.append(board.element);
  }
  function showBack() {
    const page = model.get("_previous_page");
    Object.assign(back, { hidden: !page, textContent: `← Back to ${page}` });
  }
  model.on("change:_page", start);
  model.on("change:_previous_page", showBack);
  start();
  showBack();

  const themes = new MutationObserver(() => board.paint());
  themes.observe(document.body, { attributeFilter: ["data-jp-theme-name", "data-jp-theme-light"] });
  return () => {
    themes.disconnect();
    board.close();
    kernel.close();
  };
}
