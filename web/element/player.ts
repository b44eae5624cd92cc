import type { ModelInfo } from 'ifc-surrogate';

import { html } from '../ui/dom.js';
import { Slider } from '../ui/slider.js';
import { timeTitle } from './history.js';
import type { Choose } from './shape-controls.js';

/** The last instant stays for this share of a loop, so that the end can be seen. */
const restShare = 0.1;

/** A play button, and a slider for the time. */
export class TimeBar {
  readonly root: HTMLElement;
  readonly #button = html('button', { type: 'button', class: 'play', part: 'play' });
  readonly #slider: Slider;

  constructor(info: ModelInfo, choose: Choose, toggle: () => void) {
    this.#slider = new Slider({
      name: timeTitle(info),
      ends: [info.timeSpan[0], info.timeSpan[1]],
      onInput: (time, done) => choose({ time: String(time), play: '0' }, done),
    });
    this.#button.addEventListener('click', toggle);
    // A box that is rewritten at every frame could not be typed in.
    this.#slider.root.addEventListener('focusin', () => this.#playing && toggle());
    this.root = html('div', { class: 'time', part: 'time' }, this.#button, this.#slider.root);
  }

  get #playing(): boolean {
    return this.#button.classList.contains('playing');
  }

  show(time: number, playing: boolean, outside: boolean): void {
    this.#slider.value = time;
    this.#slider.flagged = outside;
    this.#button.classList.toggle('playing', playing);
    this.#button.title = this.#button.ariaLabel = playing ? 'Pause' : 'Play';
  }
}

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
