import type {
  ArrayInput,
  Bytes,
  Cancellable,
  Centering,
  Extrapolation,
  Fidelity,
  FidelityKind,
  FloatArray,
  Model,
  ModelKind,
  NdArray,
} from './types.js';

/** Runs that share a fidelity and a grid. */
export interface Level extends Fidelity {
  /** (runs, inputs) */
  x: ArrayInput;
  /** (runs, [channels,] up to three axes), or (runs, [channels,] nodes) with coords. */
  y: ArrayInput;
  /** The nodes of an unstructured mesh, (nodes, 1 to 3). */
  coords?: ArrayInput;
}

/** A dataset in memory, with the keys of `dataset.json`. */
export interface Dataset {
  levels: readonly Level[];
  inputs?: readonly string[];
  channels?: readonly string[];
  centering?: Centering;
}

export interface FlatLevel extends Level {
  x: NdArray<Float64Array>;
  y: NdArray<FloatArray>;
  coords?: NdArray<Float64Array>;
}

/** A dataset as this package returns it. */
export interface FlatDataset extends Dataset {
  levels: FlatLevel[];
  inputs: string[];
  channels: string[];
  centering: Centering;
}

/** A File, or contents under a relative path with forward slashes. */
export type DataFile = File | { name: string; data: Bytes | Blob | string };
/** A manifest or run table, and the files that it names. */
export type DataFiles = Iterable<DataFile> | ArrayLike<DataFile> | File;
export type DatasetSource = Dataset | DataFiles;

export interface ReadOptions extends Cancellable {
  /** The manifest or run table to read, where the files hold several. */
  entry?: string;
  /** Leaves out runs that hold NaN or Inf, instead of refusing the dataset. */
  dropNonfinite?: boolean;
  /** Told of runs that were left out, and of what makes a dataset weak. */
  onWarning?: (message: string) => void;
}

export interface FitOptions extends ReadOptions {
  model?: ModelKind;
  /** The number of latent functions. */
  rank?: number;
  seed?: number;
  /** Gives up some accuracy for a much quicker fit. */
  fast?: boolean;
  /** The most optimiser iterations. */
  iterations?: number;
}

export interface Progress {
  iteration: number;
  /** Of the most work that the fit may take, from 0 to 1. */
  fraction: number;
  loss: number;
}

export interface TrainOptions extends FitOptions {
  onProgress?: (progress: Progress) => void;
  /** Receives the model as it stands, now and then. Dispose of each when done with it. */
  onSnapshot?: (model: Model, progress: Progress) => void;
  /** Milliseconds of training between snapshots. */
  snapshotInterval?: number;
}

export interface ValidateOptions extends FitOptions {
  /** The most groups that the finest runs are split into. */
  folds?: number;
  onProgress?: (progress: ValidationProgress) => void;
}

export interface ValidationProgress {
  fitsDone: number;
  fits: number;
  /** From 0 to 1. */
  fraction: number;
}

export interface ErrorMetrics {
  /** |predicted - true| / |true| */
  relative: number;
  /** In physical units. */
  rms: number;
  /** In physical units. */
  largest: number;
  /** The RMS error over each node's deviation. Null when no node varies. */
  nrmse: number | null;
  /** The share of the varying values inside the 95% band. Null when none varies. */
  coverage: number | null;
  /** The channel, where the channels have names. */
  name?: string;
}

export interface LevelErrors {
  label: number;
  runs: number;
  overall: ErrorMetrics;
  /** One entry even without a channel axis. */
  channels: ErrorMetrics[];
  extrapolation: Extrapolation;
}

/** The errors of one way of fitting, over all the held-out runs. */
export interface HeldOutErrors {
  overall: ErrorMetrics;
  channels: ErrorMetrics[];
}

/** The model's error on one run that it was fitted without. */
export interface HeldOutRun {
  source: string;
  /** In its level, counted from 1. */
  row: number;
  label: number;
  x: number[];
  relative: number;
  /** For each channel, in physical units. */
  rms: number[];
}

/** What `ifc validate --json` prints, with its keys in camel case. */
export interface Validation {
  fidelityKind: FidelityKind;
  channels: string[];
  /** The finest. */
  label: number;
  folds: number;
  runs: HeldOutRun[];
  /** The estimate for new inputs at the finest fidelity; `rms` is for each channel. */
  expected: { relative: number; rms: number[] };
  /** Fits to all the other runs. */
  model: HeldOutErrors;
  medianRelative: number;
  /** Fits to the coarser runs alone. */
  coarseOnly: HeldOutErrors | null;
  /** Fits to the other finest runs alone. */
  fineOnly: HeldOutErrors | null;
  /** A fit without the whole finest level, asked at that level's fidelity. */
  extrapolation: HeldOutErrors | null;
  order: number | null;
  /** Why a comparison is missing, and warnings about the data. */
  notes: string[];
}
