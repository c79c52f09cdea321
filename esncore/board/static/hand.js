// Follows a drag on a slider, a plot or a canvas. Drafts are for a hand that moves, and the axes
// hold still until it lets go.
const DRAGGED = "input[type=range], .esn-pad, canvas";
const RESTS_AFTER_MS = 250;

export class Hand {
  isDown = false;
  isMoving = false;
  #changes = 0;
  #timer;

  constructor(element, { signal, onRest, onRelease }) {
    this.onRest = onRest;
    const press = ({ target }) => ([this.isDown, this.#changes] = [target.matches(DRAGGED), 0]);
    const release = () => {
      if (!this.isDown) return;
      this.isDown = false;
      this.#rest();
      onRelease();
    };
    element.addEventListener("pointerdown", press, { capture: true, signal });
    for (const kind of ["pointerup", "pointercancel"]) addEventListener(kind, release, { signal });
  }

  // A single change may be a click, whose result should be exact at once.
  moved() {
    if (!this.isDown || ++this.#changes < 2) return;
    this.isMoving = true;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#rest(), RESTS_AFTER_MS);
  }

  #rest() {
    clearTimeout(this.#timer);
    if (!this.isMoving) return;
    this.isMoving = false;
    this.onRest();
  }
}
