import { LABEL_RULES } from '../../build-wasm/schema.js';
import { asNumber, flatten } from './arrays.js';
import type { Labelled, ModelInfo, NdArray, Timed } from './types.js';
import type { OutputGrid } from './workspaces.js';

export const LABEL_KEYS = Object.keys(LABEL_RULES) as (keyof Labelled)[];

export function chooseLabel(options: Labelled, info: ModelInfo): number {
  const keys = LABEL_KEYS.filter((key) => options[key] !== undefined);
  if (keys.length === 0) return info.levels.at(-1)!.label;
  const [key] = keys;
  if (keys.length > 1 || (key !== 'label' && key !== info.fidelityKind)) {
    const kind = info.fidelityKind;
    throw new TypeError(`This model's levels are labelled by ${kind}: give { ${kind} } alone`);
  }
  return asNumber(options[key], key);
}

/** The times of a query, if it has any. Their shape is the axis that they add to its results. */
export function chooseTimes({ time }: Timed, info: ModelInfo): NdArray<Float64Array> | undefined {
  if (time === undefined && !info.times.length) return undefined;
  if (!info.timeSpan.length) throw new TypeError('This model has no time');
  const one = typeof time === 'number';
  const values = new Float64Array(flatten(one ? [time] : (time ?? info.times), 'time').values);
  return { values, shape: one ? [] : [values.length] };
}

/** Of one run at one time: its channels, if the model has any, and then its grid. */
export function fieldShape(
  info: ModelInfo,
  grid: OutputGrid | undefined,
  derived: boolean | undefined,
  times: NdArray | undefined,
): number[] {
  const last = derived ? (info.derived.at(-1)?.channel ?? -1) : -1;
  const channels = Math.max(info.channels.length, last + 1);
  // The times take the place of a history's only axis.
  const isHistory = times && !info.times.length;
  if (isHistory && grid) throw new TypeError('A history takes no shape or coords with a time');
  return [...(channels ? [channels] : []), ...(isHistory ? [] : (grid ?? info).shape)];
}
