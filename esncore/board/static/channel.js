// Sends a page's changes to board/protocol.py: one request at a time, and the last value wins.

const RETRY_AFTER_MS = 1000;

export class Channel {
  values = {};
  parts = new Map(); // by name: {digest, body}
  circumstances = () => ({}); // what else the server should know with each request
  #changes = {};
  #errands = []; // uploads and actions, one for each request
  #isDue = false;
  #isRunning = false;
  #isClosed = false;

  // `receive` gets each reply, or nothing while there is no connection.
  constructor(page, link, host, receive) {
    Object.assign(this, { page, link, host, receive });
  }

  get waiting() {
    return this.#isRunning;
  }

  // A value of null stands for the default, which only the server knows.
  set(changes) {
    Object.assign(this.#changes, changes);
    this.#showChanges();
    this.refresh();
  }

  act(action, file) {
    this.#errands.push({ action, file });
    this.refresh();
  }

  upload(setting, file) {
    this.#errands.push({ upload: [setting, file.name], file });
    this.refresh();
  }

  async refresh() {
    this.#isDue = true;
    if (this.#isRunning) return;
    this.#isRunning = true;
    while ((this.#isDue || this.#errands.length) && !this.#isClosed) await this.#exchange();
    this.#isRunning = false;
  }

  close() {
    this.#isClosed = true;
  }

  #showChanges() {
    for (const [name, value] of Object.entries(this.#changes)) this.values[name] = value ?? this.values[name];
  }

  async #exchange() {
    const [changes, errand] = [this.#changes, this.#errands.shift()];
    const { file, ...extra } = errand ?? {};
    const bodies = new Map([...this.parts.values()].map(({ digest, body }) => [digest, body]));
    [this.#changes, this.#isDue] = [{}, false];
    let reply;
    try {
      const request = { page: this.page, link: this.link, changes, have: [...bodies.keys()], ...extra };
      Object.assign(request, this.circumstances());
      reply = await this.host.ask(request, file?.content);
    } catch {
      [this.#changes, this.#isDue] = [{ ...changes, ...this.#changes }, true];
      if (errand) this.#errands.unshift(errand);
      if (!this.#isClosed) this.receive();
      return new Promise((resume) => setTimeout(resume, RETRY_AFTER_MS));
    }
    if (this.#isClosed) return;
    const body = (digest) => bodies.get(digest) ?? reply.bodies[digest] ?? reply.buffers[reply.files[digest]];
    this.parts = new Map(Object.entries(reply.parts).map(([name, digest]) => [name, { digest, body: body(digest) }]));
    [this.link, this.values] = [reply.link, { ...reply.values }];
    this.#showChanges();
    this.#isDue ||= Boolean(reply.busy);
    if (extra.upload && !reply.dialog) this.#keep(file, reply.values[extra.upload[0]], extra.upload[0]);
    else if (this.#resend(reply.missing)) return;
    this.receive(reply);
  }

  // The browser keeps each setting's last upload, since the server forgets it with the connection.
  #keep(file, reference, setting) {
    if (reference?.startsWith(`${file.name}@`)) this.host.uploads.set(`${this.page} ${setting}`, { ...file, reference });
  }

  #resend(missing) {
    for (const [setting, reference] of Object.entries(missing)) {
      const file = [...this.host.uploads.values()].find((each) => each.reference === reference);
      if (file && !this.#errands.some((each) => each.upload?.[0] === setting)) this.upload(setting, file);
    }
    return this.#errands.some((each) => each.upload);
  }
}
