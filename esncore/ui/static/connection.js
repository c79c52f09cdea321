// The browser's end of ui/connection.py. Replies come in the order of their requests.
const PIECE_BYTES = 2 ** 20;

export class Connection {
  onclose = () => {};
  #opened;
  #waiting = [];

  constructor(url) {
    this.url = url.href.replace(/^http/, "ws");
  }

  // Gives the reply with its `buffers`, and fails if the connection does.
  async ask(request, content = new ArrayBuffer()) {
    const socket = await (this.#opened ??= this.#open());
    socket.send(JSON.stringify({ ...request, size: content.byteLength }));
    for (let start = 0; start < content.byteLength; start += PIECE_BYTES) {
      socket.send(content.slice(start, start + PIECE_BYTES));
    }
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  #open() {
    return new Promise((resolve, reject) => {
      const socket = Object.assign(new WebSocket(this.url), { binaryType: "arraybuffer" });
      const buffers = [];
      socket.onopen = () => resolve(socket);
      socket.onmessage = ({ data }) => {
        if (typeof data !== "string") buffers.push(data);
        else this.#waiting.shift().resolve({ ...JSON.parse(data), buffers: buffers.splice(0) });
      };
      socket.onclose = () => {
        this.#opened = undefined;
        for (const each of [{ reject }, ...this.#waiting.splice(0)]) each.reject(new Error("No connection"));
        this.onclose();
      };
    });
  }
}
