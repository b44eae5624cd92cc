import { LABEL_RULES } from '../../build-wasm/schema.js';
import { asNumber } from './arrays.js';
import type { Labelled, ModelInfo } from './types.js';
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

/** Of one run: its channels, if the model has any, and then its grid. */
export function fieldShape(
  info: ModelInfo,
  grid: OutputGrid | undefined,
  derived = false,
): number[] {
  const last = derived ? (info.derived.at(-1)?.channel ?? -1) : -1;
  const channels = Math.max(info.channels.length, last + 1);
  return [...(channels ? [channels] : []), ...(grid ?? info).shape];
}
