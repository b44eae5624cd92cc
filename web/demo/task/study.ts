// A built-in task's runs, and the model of them.
import type { Model } from 'ifc-surrogate';
import { simulate, testSet, trainingSet, type Task } from 'ifc-surrogate/simulators';
import { suggest, type Dataset } from 'ifc-surrogate/train';

import { clamp } from '../../ui/numbers.js';
import { evaluation, training, type Trained, type Training } from '../fit.js';
import { jobs, type Context, type Job } from '../job.js';
import { mostSuggested, type Recipe, type Round } from './state.js';

/** Each round of suggestions may cost as much as this many of the finest runs. */
const budget = 2;
/** The runs on which a round's gain is measured. No fit sees them. */
export const trialRuns = 16;

const firstRuns = jobs(
  (
    { signal, tell }: Context<number>,
    { runs, seed }: { runs: number[]; seed: number },
    task: Task,
  ): Promise<Dataset> =>
    trainingSet(task.name, {
      meshes: task.meshes.filter((_, level) => runs[level] > 0),
      runs: runs.filter((count) => count > 0),
      seed,
      signal,
      onProgress: ({ fraction }) => tell(fraction),
    }),
);

const withRound = jobs(
  async (
    { signal, tell }: Context<number>,
    { runs }: Round,
    task: Task,
    dataset: Dataset,
  ): Promise<Dataset> => {
    const levels = [...dataset.levels];
    for (const [done, { mesh, x }] of runs.entries()) {
      const { values, shape } = await simulate(task.name, [x], { mesh, signal });
      levels.push({ mesh, x: [x], y: { values, shape }, axes: task.axes });
      tell((done + 1) / runs.length);
    }
    return { ...dataset, levels };
  },
);

export interface Study {
  runs: Job<Dataset, number>;
  /** Undefined until the runs are there. */
  fit: Job<Trained, Training> | undefined;
}

export function studyOf(task: Task, { runs: counts, added, fit }: Recipe): Study {
  const runs = added.reduce(
    (earlier, round) => (earlier.value ? withRound(round, task, earlier.value) : earlier),
    firstRuns({ runs: counts, seed: fit.seed }, task),
  );
  return { runs, fit: runs.value && training({ fit }, runs.value) };
}

export const suggestion = jobs(
  async ({ signal }, _: null, task: Task, dataset: Dataset, trained: Model): Promise<Round> => {
    const ranges = task.inputs.map(({ name, low, high }) => `${name}=${low}..${high}`);
    const design = await suggest(dataset, {
      ranges,
      budget,
      count: mostSuggested,
      trained,
      signal,
    });
    // Few digits keep the link short.
    const short = (value: number, i: number): number =>
      clamp(Number(value.toPrecision(4)), task.inputs[i].low, task.inputs[i].high);
    return {
      aim: design.errorLabel ?? NaN,
      left: Number((design.runs.at(-1)?.errorLeft ?? 1).toPrecision(2)),
      runs: design.runs.map(({ label, x }) => ({ mesh: label, x: x.map(short) })),
    };
  },
);

const trial = jobs(({ signal }, mesh: number, task: Task) =>
  testSet(task.name, { meshes: [mesh], runs: trialRuns, signal }),
);

/** The errors without and with the last round, at the mesh that it aimed for. */
export function gainOf(
  task: Task,
  recipe: Recipe,
  aim: number,
): { errors: number[]; work: Job<unknown, unknown>[] } {
  const runs = trial(aim, task);
  const studies = [recipe.added.slice(0, -1), recipe.added].map((added) =>
    studyOf(task, { ...recipe, added }),
  );
  const scores = studies.flatMap(({ fit }) =>
    fit?.value && runs.value ? evaluation({}, fit.value.model, runs.value) : [],
  );
  return {
    errors: scores.flatMap(({ value }) => value?.[0].overall.relative ?? []),
    work: [runs, ...studies.map((study) => study.fit ?? study.runs), ...scores],
  };
}
