// Draws what board/dialogs.py describes.
import { el } from "./dom.js";
import { filePicker } from "./upload.js";

export class Dialog {
  element = el("dialog", {
    class: "esn-dialog",
    onclick: ({ target }) => target === this.element && this.element.close(), // the backdrop
    // A file that is dropped here is not meant for the page behind.
    ondrop: (event) => {
      const block = this.element.querySelector("input[type=file]")?.parentElement;
      if (!block || !event.dataTransfer.files.length) return;
      event.preventDefault();
      event.stopPropagation();
      block.take(event.dataTransfer.files[0]);
    },
  });

  constructor({ act, tell }) {
    const download = (name) => el("button", { onclick: () => act(["download", name]) }, name);
    const cancel = el("button", { onclick: () => act(["cancel", null]) }, "Cancel");
    this.progress = el("p", { class: "esn-making", role: "status", hidden: "" }, el("span"), cancel);
    this.blocks = {
      text: (text) => el("p", {}, text),
      warning: (text) => el("p", { class: "esn-warning" }, text),
      html: (innerHTML) => Object.assign(el("p"), { innerHTML }),
      qr: (src) => el("img", { src, alt: "The link as a QR code" }),
      downloads: (names) => el("div", { class: "esn-downloads" }, ...names.map(download)),
      hide: (options) => hiding(options, (names) => act(["share", names.join()])),
      apply: (maxBytes) => applying(maxBytes, (file) => act(["apply", file.name], file), tell),
      figure: (choice) => figure(choice, (names) => act(["figure", names])),
      code,
    };
  }

  // The page's own progress is hidden behind the dialog.
  showProgress(busy) {
    this.progress.hidden = !busy;
    if (busy) this.progress.firstChild.textContent = `${busy.doing}… ${busy.fraction ? `${Math.round(100 * busy.fraction)}% ` : ""}`;
  }

  show({ title, tabs }) {
    const body = el("div", { class: "esn-dialog-body" });
    const choose = (label) => {
      body.replaceChildren(...tabs[label].map(([kind, content]) => this.blocks[kind](content)));
      buttons.forEach((button) => (button.ariaPressed = button.textContent === label));
    };
    const labels = Object.keys(tabs);
    const buttons = labels.filter(() => labels.length > 1).map((label) => el("button", { onclick: () => choose(label) }, label));
    const close = el("button", { onclick: () => this.element.close(), "aria-label": "Close" }, "✕");
    const header = el("header", {}, el("h2", {}, title), el("div", { class: "esn-tabs" }, ...buttons), close);
    this.element.ariaLabel = title;
    const focused = this.element.querySelector("input:focus")?.value;
    this.element.replaceChildren(el("div", {}, header, body, this.progress));
    choose(labels[0]);
    const box = [...body.querySelectorAll("input")].find((each) => each.value === focused);
    box?.closest("details").setAttribute("open", "");
    box?.focus();
    if (!this.element.open) this.element.showModal();
  }
}

function applying(maxBytes, send, tell) {
  const begin = (file) => {
    Object.assign(choose, { textContent: `Working on “${file.name}”…`, disabled: true });
    send(file);
  };
  const { input, take } = filePicker("File to apply the model to", maxBytes, begin, tell);
  const choose = el("button", { onclick: () => input.click() }, "Choose a file");
  return Object.assign(el("div", { class: "esn-downloads" }, input, choose), { take });
}

function hiding(options, choose) {
  const onchange = () => choose(boxes.filter((box) => box.checked).map((box) => box.value));
  const boxes = options.map(([value, , checked]) => Object.assign(el("input", { type: "checkbox", onchange }), { value, checked }));
  const labels = boxes.map((box, i) => el("label", {}, box, ` ${options[i][1]}`));
  return el("details", {}, el("summary", {}, "Hide controls from whoever opens it"), el("div", { class: "esn-downloads" }, ...labels));
}

function figure({ plots, controls, label }, save) {
  const menus = [plots, controls].map((options) => el("select", {}, ...options.map(([value, text]) => el("option", { value }, text))));
  const labelled = ["Plot", "Control"].map((name, i) => el("label", {}, `${name} `, menus[i]));
  const button = el("button", { onclick: () => save(menus.map((menu) => menu.value)) }, label);
  return el("div", { class: "esn-figure-choice" }, ...labelled, button);
}

function code(text) {
  const block = el("code", {}, text);
  const onclick = () => {
    // Unlike the clipboard's own interface, this also works on a class's server without https.
    getSelection().selectAllChildren(block);
    if (document.execCommand("copy")) copy.textContent = "Copied";
  };
  const copy = el("button", { onclick }, "Copy");
  return el("div", { class: "esn-code" }, block, copy);
}
