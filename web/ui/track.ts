import { scaleLinear, scaleLog, type ScaleContinuousNumeric } from 'd3-scale';

import { clamp, digitsToResolve, type Range } from './numbers.js';

export interface TrackOptions {
  /** The values at the left and right ends. */
  ends: Range;
  log?: boolean;
  integer?: boolean;
  /** Values to mark and snap to. */
  marks?: readonly number[];
}

export const positions = 1000;
const snapDistance = 12;

/** Which value belongs to each position along a slider. */
export class Track {
  readonly #scale: ScaleContinuousNumeric<number, number>;

  constructor(readonly options: TrackOptions) {
    const scale = options.log ? scaleLog() : scaleLinear();
    this.#scale = scale.domain(options.ends).range([0, positions]);
  }

  positionOf(value: number): number {
    return this.#scale(this.#within(value));
  }

  /** A value with the digits that resolve `share` of the slider's length. */
  text(value: number, share: number): string {
    const { ends, log } = this.options;
    const step = share * Math.abs(log ? value * Math.log(ends[1] / ends[0]) : ends[1] - ends[0]);
    const digits = step > 0 ? Math.max(3, digitsToResolve(value, step)) : 6;
    const rounded = Number(value.toPrecision(digits));
    return (Math.abs(rounded) >= 1e7 ? rounded.toExponential() : `${rounded}`).replace('e+', 'e');
  }

  /** Where a drag ends up. */
  snapped(position: number): number {
    const distance = (mark: number): number => Math.abs(this.#scale(mark) - position);
    const near = this.options.marks?.filter((mark) => distance(mark) <= snapDistance);
    return near?.sort((a, b) => distance(a) - distance(b))[0] ?? this.#valueAt(position);
  }

  /** One key press: so many positions, at least one whole step, and never past a mark. */
  stepped(value: number, distance: number): number {
    const from = this.#within(value);
    let position = this.#scale(from) + distance;
    while (this.#valueAt(position) === from && position > 0 && position < positions) {
      position += distance;
    }
    const to = this.#valueAt(position);
    const passed = this.options.marks?.filter((mark) => (mark - from) * (mark - to) < 0);
    return passed?.sort((a, b) => Math.abs(a - from) - Math.abs(b - from))[0] ?? to;
  }

  #within(value: number): number {
    return clamp(value, Math.min(...this.options.ends), Math.max(...this.options.ends));
  }

  /** Rounding must not carry a value past an end, where it would count as extrapolation. */
  #valueAt(position: number): number {
    const { ends, integer } = this.options;
    if (position <= 0 || position >= positions) return ends[position <= 0 ? 0 : 1];
    const exact = this.#scale.invert(position);
    return this.#within(integer ? Math.round(exact) : Number(this.text(exact, 1 / 300)));
  }
}
