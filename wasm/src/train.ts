import type * as T from './train-types.js';
import type { Model } from './types.js';

export type * from './train-types.js';

export declare function train(data: T.DatasetSource, options?: T.TrainOptions): Promise<Model>;
export declare function readDataset(
  files: T.DataFiles,
  options?: T.ReadOptions,
): Promise<T.FlatDataset>;
export declare function evaluate(
  model: Model,
  data: T.DatasetSource,
  options?: T.ReadOptions,
): Promise<T.LevelErrors[]>;
export declare function validate(
  data: T.DatasetSource,
  options?: T.ValidateOptions,
): Promise<T.Validation>;
