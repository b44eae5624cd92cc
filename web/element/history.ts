// What a series does over all its times: at one place, and at its extremes.
import { range } from 'd3-array';
import type { ModelInfo } from 'ifc-surrogate';

import { boundsOf, nearestNode, placeText, positionOf } from '../plot/geometry.js';
import { dimensionsOf, squeeze, type Picture } from '../plot/picture.js';
import { Chart, type Series } from '../ui/chart.js';
import { html, setText } from '../ui/dom.js';
import { band95, rangeOf, type Range } from '../ui/numbers.js';
import { allChannels, isDerived } from './channels.js';
import { placeOfNode } from './model-picture.js';
import type { Result } from './result.js';

const historySteps = 100;
/** The colours cover the fields at the ends of so many equal steps. */
const colourSteps = 4;

export function timeTitle({ timeUnit }: ModelInfo): string {
  return timeUnit ? `time [${timeUnit}]` : 'time';
}

function evenTimes({ timeSpan: [first, last] }: ModelInfo, steps: number): number[] {
  return range(steps + 1).map((k) => first + ((last - first) * k) / steps);
}

/** Works anew only when its key changes, so that a frame of an animation costs one field. */
function keepingLast<Value>(): (key: unknown[], work: () => Value) => Value {
  let last: { key: unknown[]; value: Value } | undefined;
  return (key, work) => {
    if (!last?.key.every((part, i) => part === key[i])) last = { key, value: work() };
    return last.value;
  };
}

function extremesOverTime({ model, settings }: Result, nodes: number, size: number): Range {
  const { inputs, label, shape, channel, view } = settings;
  const query = { label, shape, derived: isDerived(model.info, channel), std: view === 'std' };
  const out = new Float64Array(size);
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

/** The node nearest to the stated place, or to the middle. */
function probedNode(picture: Picture, place: number[] | undefined): number {
  const axes = dimensionsOf(picture);
  if (place && place.length !== axes)
    throw new Error(`probe="${place.join(', ')}" cannot be used: give ${axes} coordinates.`);
  return nearestNode(picture, place ?? boundsOf(picture).map(([from, to]) => (from + to) / 2));
}

/** A probe's history with its band, and a cursor at the instant on show. */
export class History {
  readonly #caption = html('figcaption');
  readonly root = html(
    'figure',
    { class: 'history', part: 'history', hidden: true },
    this.#caption,
  );
  readonly #chart = new Chart(this.root, 'The history at the probe');
  readonly #extremes = keepingLast<Range>();
  readonly #series = keepingLast<Series[]>();

  hide(): void {
    this.root.hidden = true;
  }

  /** Gives what the instant's picture needs to play. Without `offered`, a probe must be stated. */
  show(result: Result, picture: Picture, offered: boolean): Partial<Picture> {
    const { model, settings, values } = result;
    const { inputs, label, shape, channel, view, time, probe } = settings;
    const key = [model, [inputs, label, shape, channel].join(';')];
    const covers = this.#extremes([...key, view], () =>
      extremesOverTime(result, picture.values.length, values.length),
    );
    this.root.hidden = probe === 'none' || !(probe || offered);
    if (probe === 'none' || this.root.hidden) return { covers };

    const drawn = squeeze(picture);
    const pin = probedNode(drawn, probe);
    const name = allChannels(model.info).at(channel) ?? 'value';
    const position = positionOf(drawn, pin);
    const hint = offered && !probe ? '. Click the plot to move it' : '';
    const place = placeText(drawn, position, [...position.keys()]);
    setText(this.#caption, `At ${place}, with its 95% band${hint}`);
    this.#chart.show({
      x: { title: timeTitle(model.info) },
      y: { title: name },
      series: this.#series([...key, pin], () =>
        historyAt(result, placeOfNode(result, picture, pin)),
      ),
      cursor: time,
    });
    return { covers, pin };
  }
}
