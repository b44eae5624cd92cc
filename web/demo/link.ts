// The address bar holds the whole view, so that a link restores it.
import type { ModelInfo, ModelKind } from 'ifc-surrogate';
import type { Task } from 'ifc-surrogate/simulators';

import { modelKinds } from './model-kinds.js';
import { presets } from './presets.js';

export const mostRuns = 400;
export const mostGrown = 20;

export interface Fit {
  model: ModelKind;
  rank: number;
  seed: number;
  fast: boolean;
  /** Whether features that move may be aligned. */
  aligned: boolean;
  /** At each of a built-in task's meshes. */
  runs: number[];
  /** How many times suggested runs have been added to those. */
  grown: number;
}

export interface View {
  inputs: number[];
  mesh: number;
  channel: number;
  view: 'mean' | 'std';
}

export const defaultFit: Fit = {
  model: 'gpode',
  rank: 20,
  seed: 0,
  fast: false,
  aligned: true,
  runs: [],
  grown: 0,
};

/** The settings that a given model was trained with, as far as its file says. */
export function fitOf({ kind, options, training }: ModelInfo): Fit {
  const { rank, fast } = options ?? defaultFit;
  const aligned = options?.ingredients.alignment ?? true;
  return { model: kind, rank, seed: training.seed, fast, aligned, runs: [], grown: 0 };
}

export function linkedTask(hash: string): string | null {
  return new URLSearchParams(hash.slice(1)).get('task');
}

/** Whatever the link leaves out, or gives out of range, takes its default. */
export function readLink(hash: string, task: Task): { fit: Fit; view: View } {
  const link = new URLSearchParams(hash.slice(1));
  const number = (name: string, low: number, high: number, index = 0): number | undefined => {
    const value = Number(link.get(name)?.split(',')[index] || NaN);
    return value >= low && value <= high ? value : undefined;
  };
  const whole: typeof number = (...range) => [number(...range)].find(Number.isInteger);
  const [second, finest] = task.meshes.slice(-2);
  const { reach, opening } = presets[task.name];
  return {
    fit: {
      model: modelKinds.find(({ kind }) => kind === link.get('model'))?.kind ?? defaultFit.model,
      rank: whole('rank', 1, 64) ?? defaultFit.rank,
      seed: whole('seed', 0, 999_999) ?? defaultFit.seed,
      fast: link.get('fast') === '1',
      aligned: link.get('aligned') !== '0',
      runs: task.runs.map((runs, level) => whole('runs', 0, mostRuns, level) ?? runs),
      grown: whole('grown', 0, mostGrown) ?? 0,
    },
    view: {
      inputs: task.inputs.map(({ low, high }, i) => {
        // Off-centre and unequal, since equal inputs give symmetric, dull fields.
        const share = [0.7, 0.25, 0.45, 0.8, 0.6][i % 5];
        return (
          number('inputs', low, high, i) ?? Number((low + share * (high - low)).toPrecision(3))
        );
      }),
      mesh: whole('mesh', task.meshes[0], reach) ?? opening ?? Math.round((second + finest) / 2),
      channel: whole('channel', 0, task.channels.length - 1) ?? 0,
      view: link.get('view') === 'std' ? 'std' : 'mean',
    },
  };
}

export function writeLink(task: string, fit: Fit, view: View): string {
  const entries = Object.entries({
    task,
    ...view,
    ...fit,
    fast: Number(fit.fast),
    aligned: Number(fit.aligned),
  });
  return `#${entries.map(([name, value]) => `${name}=${String(value).replaceAll('+', '')}`).join('&')}`;
}
