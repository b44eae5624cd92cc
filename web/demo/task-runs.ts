import { simulate, trainingSet, type Task } from 'ifc-surrogate/simulators';
import { suggest, type Dataset, type Design } from 'ifc-surrogate/train';

import { formatCount, formatPercent } from '../ui/numbers.js';
import type { Fit } from './link.js';

/** Each round of suggestions may cost as much as this many of the finest runs. */
const budget = 2;
const mostSuggested = 24;

interface Round {
  dataset: Dataset;
  /** What was added, in words. */
  note: string;
}

type Tell = (news: { status: string } | { fraction: number }) => void;

function describe({ runs, errorLabel }: Design): string {
  const meshes = [...new Set(runs.map(({ label }) => label))].sort((a, b) => a - b);
  const counts = meshes.map(
    (mesh) => `${runs.filter(({ label }) => label === mesh).length} at mesh ${mesh}`,
  );
  const removed = Math.round(100 * (1 - (runs.at(-1)?.errorLeft ?? 1))) / 100;
  return `Added ${counts.join(', ')}. The model expected them to remove ${formatPercent(removed)} of its error at mesh ${errorLabel}.`;
}

/** A built-in task's runs: a first design, and the rounds of suggested runs that have grown it. */
export class TaskRuns {
  #key = '';
  #rounds: Round[] = [];

  constructor(readonly task: Task) {}

  async for({ runs, seed, grown }: Fit, signal: AbortSignal, tell: Tell): Promise<Round> {
    const key = [runs, seed].join();
    const rounds = key === this.#key ? this.#rounds : [await this.#start(runs, seed, signal, tell)];
    [this.#key, this.#rounds] = [key, rounds];
    for (let round = rounds.length; round <= grown; round++) {
      rounds[round] = await this.#grow(rounds[round - 1].dataset, signal, tell);
    }
    return rounds[grown];
  }

  async #start(runs: number[], seed: number, signal: AbortSignal, tell: Tell): Promise<Round> {
    const total = runs.reduce((a, b) => a + b);
    if (total === 0) throw new Error('There is nothing to train on: give some mesh a few runs.');
    tell({ status: `Simulating ${formatCount(total, 'run')}…` });
    const dataset = await trainingSet(this.task.name, {
      meshes: this.task.meshes.filter((_, level) => runs[level] > 0),
      runs: runs.filter((count) => count > 0),
      seed,
      signal,
      onProgress: tell,
    });
    return { dataset, note: '' };
  }

  async #grow(dataset: Dataset, signal: AbortSignal, tell: Tell): Promise<Round> {
    tell({ status: 'Choosing the next runs…' });
    const ranges = this.task.inputs.map(({ name, low, high }) => `${name}=${low}..${high}`);
    const design = await suggest(dataset, { ranges, budget, count: mostSuggested, signal });
    tell({ status: `Simulating ${formatCount(design.runs.length, 'suggested run')}…` });
    const levels = [...dataset.levels];
    for (const { x, label: mesh } of design.runs) {
      const y = await simulate(this.task.name, [x], { mesh, signal });
      levels.push({ mesh, x: [x], y: { values: y.values, shape: y.shape }, axes: this.task.axes });
    }
    return { dataset: { ...dataset, levels }, note: describe(design) };
  }
}
