import { asWhole, checkKeys, isList } from './arrays.js';
import { runJob } from './pool.js';
import type { SimulateOptions, Simulation, StudyOptions, Task } from './simulator-types.js';
import type { FlatDataset } from './train-types.js';
import type { Inputs } from './types.js';

export { setWorkerUrl } from './pool.js';
export type * from './simulator-types.js';

/** The built-in problems. */
export function tasks(): Promise<Task[]> {
  return runJob('tasks', undefined);
}

/** Runs a task's real solver in a worker, for one query or a batch. */
export async function simulate(
  task: string,
  inputs: Inputs,
  options: SimulateOptions,
): Promise<Simulation> {
  checkKeys(options, ['mesh', 'signal'], 'option');
  const mesh = asWhole(options.mesh, 'mesh');
  return runJob('simulate', { task, inputs, mesh }, { signal: options.signal });
}

async function study(
  task: string,
  test: boolean,
  options: StudyOptions<number | readonly number[]>,
): Promise<FlatDataset> {
  checkKeys(options, ['meshes', 'runs', 'seed', 'onProgress', 'signal'], 'option');
  const { meshes, runs, seed = 0, onProgress, signal } = options;
  const counts = (list: unknown, name: string): number[] | undefined => {
    if (list === undefined) return undefined;
    if (!isList(list))
      throw new TypeError(`${name} must be an array, with an entry for each level`);
    return Array.from(list, (count) => asWhole(count, `An entry of ${name}`));
  };
  const input = {
    task,
    test,
    meshes: counts(meshes, 'meshes'),
    runs: test && runs !== undefined ? [asWhole(runs, 'runs')] : counts(runs, 'runs'),
    seed: asWhole(seed, 'seed', 0, Number.MAX_SAFE_INTEGER),
  };
  return runJob('study', input, {
    signal,
    onEvent: (event) => ('progress' in event ? onProgress?.(event.progress) : undefined),
  });
}

/** A nested study: each mesh runs the first inputs of one Latin hypercube. */
export function trainingSet(
  task: string,
  options: StudyOptions<readonly number[]> = {},
): Promise<FlatDataset> {
  return study(task, false, options);
}

/** The same uniform inputs at every mesh, independent of any training set's. */
export function testSet(task: string, options: StudyOptions<number> = {}): Promise<FlatDataset> {
  return study(task, true, options);
}
