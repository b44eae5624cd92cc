import type { Cancellable, Centering, InputInfo, NdArray } from './types.js';

/** A benchmark problem and its standard study. */
export interface Task {
  name: string;
  description: string;
  inputs: InputInfo[];
  /** What the two axes of a field mean. */
  axes: string[];
  /** Empty without a channel axis. */
  channels: string[];
  centering: Centering;
  /** Coarse to fine. */
  meshes: number[];
  /** At each mesh. */
  runs: number[];
  testRuns: number;
  /** The meshes that the solver accepts. */
  smallestMesh: number;
  largestMesh: number;
}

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
