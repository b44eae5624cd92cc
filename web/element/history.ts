// What a series does over all its times: at one place, and at its extremes.
import { range } from 'd3-array';
import type { Model, ModelInfo } from 'ifc-surrogate';

import { boundsOf, nearestNode, placeText, positionOf } from '../plot/geometry.js';
import { lastOf } from '../plot/memo.js';
import { dimensionsOf, squeeze, type Picture } from '../plot/picture.js';
import type { Series } from '../ui/chart.js';
import { band95, rangeOf, type Range } from '../ui/numbers.js';
import { allChannels, isDerived } from './channels.js';
import { placeOfNode } from './model-picture.js';
import type { Result } from './result.js';

const historySteps = 100;
/** The colours cover the fields at the ends of so many equal steps. */
const colourSteps = 4;

export interface Trace {
  /** The field's values over all times, which keep the colours still. */
  covers: Range;
  /** These are there with a probe: its node, that node's place in words, and its history. */
  pin?: number;
  place?: string;
  series?: Series[];
  /** Whether the stated place is outside the domain. */
  outside?: boolean;
}

function evenTimes({ timeSpan: [first, last] }: ModelInfo, steps: number): number[] {
  return range(steps + 1).map((k) => first + ((last - first) * k) / steps);
}

function extremesOverTime({ model, settings, values }: Result, nodes: number): Range {
  const { inputs, label, shape, channel, view } = settings;
  const query = { label, shape, derived: isDerived(model.info, channel), std: view === 'std' };
  const out = new Float64Array(values.length);
  const ends = evenTimes(model.info, colourSteps).flatMap((time) => {
    const { values, std = values } = model.predict(inputs, { ...query, time, out });
    return rangeOf(std.subarray(channel * nodes, (channel + 1) * nodes));
  });
  return rangeOf(ends);
}

function historyAt({ model, settings }: Result, place: number[]): Series[] {
  const { inputs, label, channel } = settings;
  const derived = isDerived(model.info, channel);
  const x = evenTimes(model.info, historySteps);
  const channels = Math.max(1, (derived ? allChannels(model.info) : model.info.channels).length);
  const [out, std] = [0, 1].map(() => new Float64Array(x.length * channels));
  model.predict(inputs, { label, derived, coords: [place], time: x, out, std });
  const shifted = (deviations: number): number[] =>
    x.map((_, k) => out[k * channels + channel] + deviations * std[k * channels + channel]);
  return [
    { mark: 'band', tone: 'second', x, y: shifted(band95), lower: shifted(-band95) },
    { mark: 'line', tone: 'second', x, y: shifted(0) },
  ];
}

function liesOutside({ model, settings }: Result, picture: Picture, place: number[]): boolean {
  const { inputs, label, time } = settings;
  if (picture.coords)
    return model.predict(inputs, { label, time, coords: [place] }).extrapolation.pointsOutside > 0;
  return boundsOf(picture).some(([from, to], k) => (place[k] - from) * (place[k] - to) > 0);
}

/** At the node nearest to the stated place, or to the middle. */
function probed(result: Result, picture: Picture, place: number[] | undefined): Partial<Trace> {
  const drawn = squeeze(picture);
  const axes = dimensionsOf(drawn);
  if (place && place.length !== axes)
    throw new Error(`probe="${place.join(', ')}" cannot be used: give ${axes} coordinates.`);
  const pin = nearestNode(drawn, place ?? boundsOf(drawn).map(([from, to]) => (from + to) / 2));
  const position = positionOf(drawn, pin);
  return {
    pin,
    place: placeText(drawn, position, [...position.keys()]),
    series: historyAt(result, placeOfNode(result, picture, pin)),
    outside: !!place && liesOutside(result, drawn, place),
  };
}

/** Works anew only when more than the time has changed, so that a frame costs one field. */
export class History {
  readonly #kept = lastOf<[Model, string], { trace?: Trace }>(() => ({}));

  /** Without `offered`, a probe must be stated. */
  trace(result: Result, picture: Picture, offered: boolean): Trace {
    const { inputs, label, shape, channel, view, probe, look } = result.settings;
    const key = [inputs, label, shape, channel, view, probe, look.extent, look.axes, offered];
    return (this.#kept(result.model, key.join(';')).trace ??= {
      covers: extremesOverTime(result, picture.values.length),
      ...(probe !== 'none' && (probe || offered) && probed(result, picture, probe)),
    });
  }
}
