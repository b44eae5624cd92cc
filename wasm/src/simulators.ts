import type { SimulateOptions, Simulation, StudyOptions, Task } from './simulator-types.js';
import type { FlatDataset } from './train-types.js';
import type { Inputs } from './types.js';

export type * from './simulator-types.js';

export declare function tasks(): Promise<Task[]>;
export declare function simulate(
  task: string,
  inputs: Inputs,
  options: SimulateOptions,
): Promise<Simulation>;
export declare function trainingSet(
  task: string,
  options?: StudyOptions<readonly number[]>,
): Promise<FlatDataset>;
export declare function testSet(task: string, options?: StudyOptions<number>): Promise<FlatDataset>;
