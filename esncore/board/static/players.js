// Versions of one sound, which loop. Another version, or a new one, takes over at the same place.
import { arrange, el } from "./dom.js";

const FADE_SECONDS = 0.02; // long enough for no click

export class Players {
  part = "players";
  element = el("div", { class: "esn-players", role: "group", "aria-label": "Listen" });
  chosen; // the name of the version that should be heard
  #buttons = new Map();
  #clips = new Map(); // by name: {digest, body}
  #context;
  #voice; // what is heard: {digest, source, gain, start, duration}
  #pausedAt = 0;
  #frame;

  constructor(onTime) {
    this.onTime = onTime;
  }

  // Seconds into the sound.
  get time() {
    return this.#voice ? (this.#context.currentTime - this.#voice.start) % this.#voice.duration : this.#pausedAt;
  }

  play(parts) {
    const captions = Object.entries(parts.get(this.part).body);
    this.#clips = new Map(captions.map(([name]) => [name, parts.get(`sound:${name}`)]));
    arrange(this.element, captions.map(([name, caption]) => this.#button(name, caption)));
    this.#follow();
  }

  seek(seconds) {
    if (this.#voice) this.#crossfade(this.#voice.digest, this.#voice.source.buffer, seconds);
    else this.onTime((this.#pausedAt = seconds));
  }

  close() {
    cancelAnimationFrame(this.#frame);
    this.chosen = undefined;
    this.#context?.close();
  }

  #button(name, caption) {
    if (!this.#buttons.has(name)) {
      this.#buttons.set(name, el("button", { onclick: () => this.#press(name), "data-sound": name, "aria-pressed": false }));
    }
    const button = this.#buttons.get(name);
    if (button.textContent !== caption) button.textContent = caption;
    return button;
  }

  #press(name) {
    this.#context ??= new AudioContext();
    this.#context.resume();
    this.chosen = this.chosen === name ? undefined : name;
    this.#buttons.forEach((button, each) => (button.ariaPressed = each === this.chosen));
    this.#follow();
  }

  async #follow() {
    const clip = this.#clips.get(this.chosen);
    if (clip?.digest === this.#voice?.digest) return;
    const buffer = clip && (await this.#context.decodeAudioData(clip.body.slice(0)));
    const isStillWanted = clip?.digest === this.#clips.get(this.chosen)?.digest;
    if (isStillWanted && clip?.digest !== this.#voice?.digest) this.#crossfade(clip?.digest, buffer);
  }

  #followTime() {
    cancelAnimationFrame(this.#frame);
    this.onTime(this.time);
    if (this.#voice) this.#frame = requestAnimationFrame(() => this.#followTime());
  }

  #crossfade(digest, buffer, time = this.time) {
    const [now, old] = [this.#context.currentTime, this.#voice];
    this.#pausedAt = Math.max(time, 0);
    old?.gain.gain.setTargetAtTime(0, now, FADE_SECONDS / 3);
    old?.source.stop(now + 4 * FADE_SECONDS);
    this.#voice = undefined;
    if (!buffer) return;
    const offset = this.#pausedAt < buffer.duration ? this.#pausedAt : 0;
    const source = new AudioBufferSourceNode(this.#context, { buffer, loop: true });
    const gain = new GainNode(this.#context, { gain: 0 });
    source.connect(gain).connect(this.#context.destination);
    gain.gain.setTargetAtTime(1, now, FADE_SECONDS / 3);
    source.start(now, offset);
    this.#voice = { digest, source, gain, start: now - offset, duration: buffer.duration };
    this.#followTime();
  }
}
