import type { Model } from 'ifc-surrogate';

import { band95 } from '../../ui/numbers.js';

/** How the surrogate fares on one channel at one mesh. Errors are relative to the solver's field. */
export interface Score {
  error: number;
  /** The better of the trained meshes on either side, and the error of predicting there instead. */
  neighbour: number;
  neighbourError: number;
  /** The RMS half-width of the model's 95% band. */
  band: number;
}

interface Truth {
  inputs: number[];
  mesh: number;
  values: Float64Array;
}

export function ofChannel(values: Float64Array, channel: number, mesh: number): Float64Array {
  return values.subarray(channel * mesh ** 2, (channel + 1) * mesh ** 2);
}

function norm(values: Float64Array, minus?: Float64Array): number {
  return Math.sqrt(values.reduce((sum, value, i) => sum + (value - (minus?.[i] ?? 0)) ** 2, 0));
}

/** A model of one level predicts at no other. */
export const reaches = ({ info: { levels } }: Model, mesh: number): boolean =>
  levels.length > 1 || levels[0].label === mesh;

/** What the model gives for the fidelity `label`, on the solver's nodes. */
export function predicted(
  model: Model,
  { inputs, mesh, values }: Truth,
  label: number,
  std = false,
): { values: Float64Array; std?: Float64Array } {
  const out = new Float64Array(values.length);
  return model.predict(inputs, { mesh: label, shape: [mesh, mesh], std, out });
}

export function scoresOf(model: Model, truth: Truth): Score[] | undefined {
  const { mesh } = truth;
  if (!reaches(model, mesh)) return undefined;
  const trained = model.info.levels.map((level) => level.label);
  const neighbours = [
    trained.findLast((label) => label <= mesh),
    trained.find((label) => label >= mesh),
  ]
    .filter((label) => label !== undefined)
    .map((label) => ({ label, values: predicted(model, truth, label).values }));
  const { values, std } = predicted(model, truth, mesh, true);
  return Array.from({ length: values.length / mesh ** 2 }, (_, channel) => {
    const own = (all: Float64Array): Float64Array => ofChannel(all, channel, mesh);
    const size = norm(own(truth.values));
    const errorOf = (all: Float64Array): number => norm(own(all), own(truth.values)) / size;
    const [better] = neighbours.toSorted((a, b) => errorOf(a.values) - errorOf(b.values));
    return {
      error: errorOf(values),
      neighbour: better.label,
      neighbourError: errorOf(better.values),
      band: std ? (band95 * norm(own(std))) / size : NaN,
    };
  });
}
