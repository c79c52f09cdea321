// Sends a page's values to the server: one request at a time, and the last value always wins.

const RESEND_AFTER_MS = 2500;
let lastNumber = Date.now(); // never repeats a number that the server has seen

export class Channel {
  values = {};
  #bodies = new Map();
  #sent = 0;
  #answered = 0;
  #changed = false;
  #watchdog;

  // `post` is replaced whenever Streamlit hands the component a new one.
  post = () => {};

  get waiting() {
    return this.#changed || this.#answered < this.#sent;
  }

  set(changes) {
    Object.assign(this.values, changes);
    this.#changed = true;
    if (this.#answered === this.#sent) this.#send();
  }

  close() {
    clearTimeout(this.#watchdog);
  }

  // Returns the reply's parts as a map of name to {digest, body}, or null if it is of no use.
  receive(reply) {
    if (reply.answers < this.#answered) {
      this.#send(); // the server has lost its memory of this visit
      return null;
    }
    const parts = new Map();
    for (const [name, digest] of Object.entries(reply.parts)) {
      parts.set(name, { digest, body: reply.bodies[digest] ?? this.#bodies.get(digest) });
    }
    if (!this.#sent) this.values = reply.values;
    if ([...parts.values()].some((part) => part.body === undefined)) {
      this.#send();
      return null;
    }
    this.#bodies = new Map([...parts.values()].map((part) => [part.digest, part.body]));
    this.#answered = Math.min(reply.answers, this.#sent);
    if (this.#answered === this.#sent) {
      this.close();
      if (!this.#changed) this.values = reply.values;
      // Ask before drawing, so that the server computes while the browser paints.
      if (this.#changed || reply.busy) this.#send();
    }
    return parts;
  }

  #send() {
    this.#sent = ++lastNumber;
    this.#changed = false;
    this.post({ number: this.#sent, values: { ...this.values }, have: [...this.#bodies.keys()] });
    this.close();
    this.#watchdog = setTimeout(() => this.#send(), RESEND_AFTER_MS);
  }
}
