// The control for a file: choose one, drop one, record one, or remove it.
import { el } from "./dom.js";

const NO_MICROPHONE = "Browsers allow a microphone only over https or on the server's own computer.";

// A hidden input, and `take`, which reads a file as the input does. Both hand it on to `send`.
export function filePicker(label, maxBytes, send, tell) {
  const take = async (file) => {
    if (file.size > maxBytes) return tell(`“${file.name}” is larger than ${maxBytes >> 20} MB; keep a part of it.`);
    const content = await file.arrayBuffer().catch(() => tell(`“${file.name}” cannot be opened; choose a file.`));
    if (content) send({ name: file.name, content });
  };
  const onchange = async () => {
    if (input.files.length) await take(input.files[0]);
    input.value = ""; // so that the same file can be chosen again
  };
  const input = el("input", { type: "file", hidden: "", onchange, "aria-label": label });
  return { input, take };
}

export function fileControl(spec, set, { upload, tell }) {
  const { input, take } = filePicker(spec.label, spec.maxBytes, (file) => upload(spec.name, file), tell);
  const title = `${spec.help} Takes ${spec.extensions.join(", ")}.`;
  const choose = el("button", { onclick: () => input.click(), title });
  const recorder = spec.extensions.includes("wav") ? new Recorder(take, tell) : null;
  const remove = el("button", { onclick: () => set(null) }, "Remove");
  return {
    below: el("div", { class: "esn-segments" }, input, choose, recorder?.button, remove),
    take,
    close: () => recorder?.discard(),
    show(reference) {
      const label = reference?.replace(/@\w+$/, "") ?? spec.label;
      if (choose.textContent !== label) choose.textContent = label;
      remove.hidden = !reference;
    },
  };
}

class Recorder {
  button = el("button", { onclick: () => (this.#recorder ? this.#recorder.stop() : this.#start()) }, "Record");
  #recorder;

  constructor(take, tell) {
    Object.assign(this, { take, tell });
  }

  discard() {
    this.take = () => {};
    this.#recorder?.stop();
  }

  async #start() {
    if (!navigator.mediaDevices) return this.tell(NO_MICROPHONE);
    this.button.disabled = true;
    const stream = await navigator.mediaDevices
      .getUserMedia({ audio: true })
      .catch(() => this.tell("No microphone could be opened; allow it in the browser, or upload a recording."));
    this.button.disabled = false;
    if (!stream) return;
    this.#recorder = new MediaRecorder(stream);
    this.#recorder.ondataavailable = ({ data }) => {
      stream.getTracks().forEach((track) => track.stop());
      this.#recorder = undefined;
      Object.assign(this.button, { textContent: "Record", ariaPressed: false });
      const extension = { "audio/mp4": "m4a", "audio/ogg": "ogg" }[data.type.split(";")[0]] ?? "webm";
      this.take(new File([data], `recording.${extension}`));
    };
    this.#recorder.start();
    Object.assign(this.button, { textContent: "■ Stop", ariaPressed: true });
    if (!this.button.isConnected) this.discard();
  }
}
