import { scaleLinear, scaleLog, type ScaleContinuousNumeric } from 'd3-scale';

import { thin, widthOf } from './axes.js';
import { fill, html, setText } from './dom.js';
import { clamp, digitsToResolve, formatNumber, formatWithin, type Range } from './numbers.js';

export interface SliderOptions {
  name: string;
  /** The values at the left and right ends. */
  ends: Range;
  log?: boolean;
  integer?: boolean;
  /** Values to mark and snap to. Without them, the two ends are labelled. */
  marks?: readonly number[];
  /** Says why a typed value cannot be used, if it cannot. */
  refuse?: (value: number) => string | undefined;
  /** `done` is true once the person has let go or finished typing. */
  onInput: (value: number, done: boolean) => void;
}

const positions = 1000;
const snapDistance = 12;
/** The marks stop this many pixels short of each end, as the thumb's centre does. */
const thumbRadius = 8;
const keySteps: Partial<Record<string, number>> = {
  ArrowLeft: -10,
  ArrowDown: -10,
  ArrowRight: 10,
  ArrowUp: 10,
};

/** A named slider, with a box that shows its value and takes values beyond its ends. */
export class Slider {
  readonly root: HTMLElement;
  readonly #options: SliderOptions;
  readonly #scale: ScaleContinuousNumeric<number, number>;
  readonly #track = html('input', { type: 'range', min: 0, max: positions });
  readonly #box = html('input', { type: 'number', step: 'any' });
  readonly #marks = html('div', { class: 'marks', 'aria-hidden': 'true' });
  readonly #refusal = html('small', { class: 'refusal', role: 'alert' });
  #marked: readonly number[] = [];
  #value = NaN;

  constructor(options: SliderOptions) {
    const { name, ends, log, marks } = options;
    this.#options = options;
    this.#scale = (log ? scaleLog() : scaleLinear()).domain(ends).range([0, positions]);
    this.#track.setAttribute('aria-label', name);
    this.#track.disabled = ends[0] === ends[1];
    this.#box.setAttribute('aria-label', `${name}, exact value`);
    const end = (value: number): HTMLElement =>
      html('span', { class: 'end' }, formatWithin(value, ends));
    this.root = html(
      'div',
      { class: 'slider', part: 'slider' },
      html('span', { class: 'name', title: name }, name),
      this.#box,
      this.#track,
      marks ? this.#marks : html('div', { class: 'ends' }, ...ends.map(end)),
      this.#refusal,
    );
    if (marks) new ResizeObserver(() => this.#placeMarks()).observe(this.#marks);
    this.marks = marks ?? [];
    this.#listen();
  }

  get value(): number {
    return this.#value;
  }

  set value(value: number) {
    // A needless write would wipe out what a person is typing.
    if (!Object.is(value, this.#value)) this.#show(value);
  }

  #show(value: number): void {
    this.#value = value;
    const { ends } = this.#options;
    const position = this.#scale(clamp(value, Math.min(...ends), Math.max(...ends)));
    this.#track.valueAsNumber = position;
    this.#track.style.setProperty('--filled', String(position / positions));
    this.#track.setAttribute('aria-valuetext', formatWithin(value, ends));
    this.#box.value = Number.isFinite(value) ? this.#round(value, 1e-4).replace('e+', 'e') : '';
    this.#box.style.minWidth = `${this.#box.value.length + 2}ch`;
    this.#box.placeholder = Number.isFinite(value) ? '' : formatNumber(value);
    setText(this.#refusal, '');
  }

  /** Marks the value as one outside the training data. */
  set flagged(flagged: boolean) {
    this.root.classList.toggle('flagged', flagged);
  }

  /** Writes a value with the digits that resolve `share` of the slider's length. */
  #round(value: number, share: number): string {
    const { ends, log } = this.#options;
    const step = share * Math.abs(log ? value * Math.log(ends[1] / ends[0]) : ends[1] - ends[0]);
    const digits = step > 0 ? Math.max(3, digitsToResolve(value, step)) : 6;
    const rounded = Number(value.toPrecision(digits));
    return Math.abs(rounded) >= 1e7 ? rounded.toExponential() : String(rounded);
  }

  /** Rounding must not carry a value past an end, where it would count as extrapolation. */
  #valueAt(position: number): number {
    const { ends, integer } = this.#options;
    if (position <= 0 || position >= positions) return ends[position <= 0 ? 0 : 1];
    const exact = this.#scale.invert(position);
    const value = integer ? Math.round(exact) : Number(this.#round(exact, 1 / 300));
    return clamp(value, Math.min(...ends), Math.max(...ends));
  }

  set marks(marks: readonly number[]) {
    if (marks.join() === this.#marked.join()) return;
    this.#marked = marks;
    this.#placeMarks();
  }

  /** Labels keep inside the slider and clear of each other, at any width. */
  #placeMarks(): void {
    const width = this.#marks.clientWidth;
    const tickOf = (value: number) => ({ value, text: formatNumber(value) });
    const place = (value: number): number => (this.#scale(value) * width) / positions;
    const centre = (value: number): number => {
      const reach = widthOf([tickOf(value)]) / 2 - thumbRadius;
      return clamp(place(value), reach, width - reach);
    };
    const ticks = this.#marked.map(tickOf);
    const labelled = thin(ticks, centre);
    const nodes = ticks.map((tick) => {
      const node = html('span', {}, labelled.includes(tick) && tick.text);
      node.style.left = `${centre(tick.value)}px`;
      node.style.setProperty('--shift', `${place(tick.value) - centre(tick.value)}px`);
      return node;
    });
    fill(this.#marks, ...nodes);
  }

  /** One key press: a hundredth of the track, at least one whole step, and never past a mark. */
  #step(distance: number): number {
    const { ends } = this.#options;
    const from = clamp(this.#value, Math.min(...ends), Math.max(...ends));
    let position = this.#scale(from) + distance;
    while (this.#valueAt(position) === from && position > 0 && position < positions) {
      position += distance;
    }
    const to = this.#valueAt(position);
    const passed = this.#marked.filter((mark) => (mark - from) * (mark - to) < 0);
    return passed.sort((a, b) => Math.abs(a - from) - Math.abs(b - from))[0] ?? to;
  }

  #listen(): void {
    const { refuse, onInput } = this.#options;
    const set = (value: number, done: boolean): void => {
      this.#show(value);
      onInput(value, done);
    };
    this.#track.addEventListener('input', () => {
      const position = this.#track.valueAsNumber;
      const distance = (mark: number): number => Math.abs(this.#scale(mark) - position);
      const near = this.#marked.filter((mark) => distance(mark) <= snapDistance);
      set(near.sort((a, b) => distance(a) - distance(b))[0] ?? this.#valueAt(position), false);
    });
    this.#track.addEventListener('change', () => {
      onInput(this.#value, true);
    });
    this.#track.addEventListener('keydown', (event) => {
      const distance = keySteps[event.key];
      if (distance === undefined || event.altKey || event.metaKey) return;
      event.preventDefault();
      set(this.#step(distance), true);
    });
    this.#box.addEventListener('change', () => {
      const value = this.#box.valueAsNumber;
      const reason = Number.isFinite(value) ? refuse?.(value) : 'Enter a number.';
      if (!reason) return set(value, true);
      // The box must not show one value beside the results for another.
      this.#show(this.#value);
      setText(this.#refusal, reason);
    });
    // The owner reports these in its own terms.
    this.root.addEventListener('input', (event) => {
      event.stopPropagation();
    });
  }
}
