import type { Cancellable, Model, ModelSource } from './types.js';

export type * from './types.js';

export declare function load(source: ModelSource, options?: Cancellable): Promise<Model>;
