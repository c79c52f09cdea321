// A view's end of notebook/widget.py. All views of a widget hear every message.
const PIECE_BYTES = 2 ** 20; // Jupyter's server refuses a message of over 10 MB
const CHECK_EVERY_MS = 5000;
const GONE = "This page has lost its kernel. Run the cell again.";

let plotly; // one for all the widgets in a browser tab

export class Kernel {
  #waiting = new Map();
  #last = { link: "", values: {}, parts: {}, missing: {} };
  #isGone = false;
  #status;
  #watch;

  // `onNews` is told when the page may have changed other than by this view's own request.
  constructor(model, onNews) {
    this.model = model;
    model.on("msg:custom", ({ id, link }, buffers) => {
      if (this.#waiting.has(id)) this.#settle(id, buffers);
      else if (link !== undefined && link !== this.#last.link) onNews();
    });
    // Only JupyterLab and Notebook 7 tell of the kernel. Its widgets do not outlive a restart.
    this.#status = model.widget_manager?.kernel?.statusChanged;
    this.#watch = (_, status) => {
      if (!["restarting", "autorestarting", "terminating", "dead"].includes(status)) return;
      this.#giveUp();
      onNews();
    };
    this.#status?.connect(this.#watch);
  }

  tell(kind, fields = {}, buffers = []) {
    if (!this.#isGone) this.model.send({ kind, ...fields }, undefined, buffers);
  }

  async ask(request, content = new ArrayBuffer()) {
    const id = newId();
    for (let start = 0; start < content.byteLength; start += PIECE_BYTES) {
      this.tell("piece", { id }, [content.slice(start, start + PIECE_BYTES)]);
    }
    const [json, ...buffers] = await this.#call("ask", { id, request });
    if (this.#isGone) return this.#lastWord();
    if (!json) throw new Error("The kernel could not answer");
    this.#last = JSON.parse(new TextDecoder().decode(json));
    // Each arrives as a view of the whole message.
    return { ...this.#last, buffers: buffers.map((each) => each.buffer.slice(each.byteOffset, each.byteOffset + each.byteLength)) };
  }

  // plotly.js as the kernel's Python package ships it. As a module it needs no global name.
  async plotly() {
    const [source] = plotly ? [] : await this.#call("plotly", { id: newId() });
    if (source) {
      const parts = ["const module = { exports: {} };\n", source, "\nexport default module.exports;"];
      plotly ??= import(URL.createObjectURL(new Blob(parts, { type: "text/javascript" })));
    }
    return plotly || this.#isGone ? (await plotly)?.default : this.plotly();
  }

  close() {
    this.#status?.disconnect(this.#watch);
    this.tell("leave");
    this.#giveUp();
  }

  #giveUp() {
    this.#isGone = true;
    for (const id of this.#waiting.keys()) this.#settle(id, []);
  }

  async #call(kind, fields) {
    if (this.#isGone) return [];
    this.tell(kind, fields);
    // The kernel answers in order. If it echoes first, the message was lost, as on a bad connection.
    const check = setInterval(() => this.tell("echo", { id: fields.id }), CHECK_EVERY_MS);
    const buffers = await new Promise((resolve) => this.#waiting.set(fields.id, resolve));
    clearInterval(check);
    return buffers;
  }

  #settle(id, buffers) {
    this.#waiting.get(id)(buffers);
    this.#waiting.delete(id);
  }

  // The last page, dimmed. It stays usable so far that a sound can be stopped.
  #lastWord() {
    const { link, values, parts } = this.#last;
    return { link, values, parts, stale: Object.keys(parts), error: GONE, notices: [], missing: {}, bodies: {}, files: {}, buffers: [] };
  }
}

const newId = () => crypto.getRandomValues(new Uint32Array(2)).join();
