/** The last instant stays for this share of a loop, so that the end can be seen. */
const restShare = 0.1;

export interface Loop {
  span: readonly number[];
  seconds: number;
  /** The instant on show. */
  time: number;
}

/** Moves the time on at every frame, while its element is in view. */
export class Player {
  readonly #onTime: (time: number) => void;
  #loop: Loop | undefined;
  /** How far the loop has come, from 0 to 1 and on through the rest; and the time that this gave. */
  #reached = { share: 0, time: NaN };
  #lastFrame: number | undefined;
  #request = 0;
  #inView = false;

  constructor(element: Element, onTime: (time: number) => void) {
    this.#onTime = onTime;
    new IntersectionObserver((entries) => {
      this.#inView = entries.at(-1)?.isIntersecting ?? false;
      this.run(this.#loop);
    }).observe(element);
  }

  /** Undefined stops it. */
  run(loop: Loop | undefined): void {
    this.#loop = loop;
    cancelAnimationFrame(this.#request);
    if (loop && this.#inView) this.#request = requestAnimationFrame((now) => this.#step(loop, now));
    else this.#lastFrame = undefined;
  }

  #step(loop: Loop, now: number): void {
    const [first, last] = loop.span;
    const stated = (loop.time - first) / (last - first);
    const from =
      loop.time === this.#reached.time ? this.#reached.share : stated < 1 ? Math.max(stated, 0) : 0;
    const share = (from + (now - (this.#lastFrame ?? now)) / 1000 / loop.seconds) % (1 + restShare);
    this.#lastFrame = now;
    this.#reached = { share, time: share < 1 ? first + share * (last - first) : last };
    this.#onTime(this.#reached.time);
  }
}
