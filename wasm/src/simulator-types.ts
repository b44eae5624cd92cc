import type { Cancellable, NdArray } from './types.js';

export type { Task } from '../../build-wasm/schema.js';

export interface SimulateOptions extends Cancellable {
  /** The solver's grid is mesh x mesh. */
  mesh: number;
}

/** Shaped like a prediction: the runs (for a batch), the channels (if any), then the grid. */
export interface Simulation extends NdArray<Float64Array> {
  /** The solver's own time for all the runs. */
  milliseconds: number;
}

/** What is left out comes from the task's standard study. */
export interface StudyOptions<Runs> extends Cancellable {
  meshes?: readonly number[];
  runs?: Runs;
  seed?: number;
  onProgress?: (progress: { fraction: number }) => void;
}
