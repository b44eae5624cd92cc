import type * as core from '../../build-wasm/schema.js';
import type {
  ArrayInput,
  Bytes,
  Cancellable,
  Caption,
  Cells,
  Centering,
  Fidelity,
  FloatArray,
  InputInfo,
  Labelled,
  Model,
  NdArray,
} from './types.js';

export type {
  Design,
  ErrorMetrics,
  ExpectedError,
  HeldOutErrors,
  HeldOutRun,
  Ingredients,
  LevelErrors,
  ListedRun,
  PlannedRun,
  Progress,
  Sensitivity,
  Spread,
  Validation,
  ValidationProgress,
} from '../../build-wasm/schema.js';

export type { Cells };

/** A named part of a mesh, which a quantity takes as `on=NAME`. */
export interface Region {
  name: string;
  /** Faces on the boundary, or edges in two dimensions. */
  sides?: Cells;
  /** The numbers of some cells. */
  cells?: Uint32Array;
}

/** Runs that share a fidelity and a grid. */
export interface Level extends Fidelity {
  /** (runs, inputs) */
  x: ArrayInput;
  /** (runs, [times,] [channels,] up to three axes); with coords, the nodes are one axis. */
  y: ArrayInput;
  /** Makes each run a series: (times), or (runs, times) with NaN past a run's end. */
  times?: ArrayInput;
  /** The nodes of an unstructured mesh, (nodes, 1 to 3); or those of each run, (runs, nodes, 1 to 3). */
  coords?: ArrayInput;
  /** Its elements, or a row of node numbers for each. If y has a value for each, it belongs to it. */
  cells?: Cells | ArrayInput;
  /** Says that y belongs to the cells, where they are as many as the nodes. */
  cellCentred?: boolean;
  regions?: readonly Region[];
  /** The low and the high end of each axis of a regular grid. */
  extent?: ArrayInput;
  /** Titles such as "x [mm]". */
  axes?: readonly string[];
  /** Where a plane or a line lies: x, y and z, with null for those that are its axes. */
  fixedCoords?: readonly (number | null)[];
}

/** A low and a high limit, with null or an infinity for none. */
export type Limits = readonly [number | null, number | null];

/** A run without a result: its mesh, spacing or fidelity, and its inputs. */
export interface UnfinishedRun {
  label: number;
  x: readonly number[];
}

/** A dataset in memory, with the keys of `dataset.json`. */
export interface Dataset {
  levels: readonly Level[];
  inputs?: readonly string[];
  channels?: readonly string[];
  centering?: Centering;
  timeUnit?: string;
  /** By the name of an input, a channel, a vector or an axis; `value` is a field without one. */
  units?: Readonly<Record<string, string>>;
  titles?: Readonly<Record<string, string>>;
  /** The physical limits of some channels, by name; or one pair for every channel. */
  bounds?: Limits | Readonly<Record<string, Limits>>;
  /** Checks to skip, since the data is as given. */
  trust?: readonly core.Trust[];
  /** How its files were understood. A model keeps it. */
  notes?: readonly string[];
  /** Such as "fins=2..6 int". In `x`, the words of "metal=steel|brass" are 0 and 1. */
  ranges?: readonly string[];
  /** Constraints, such as "a + b < 1". */
  where?: readonly string[];
  /** `suggest` counts these as made. */
  pending?: readonly UnfinishedRun[];
  /** It keeps away from these. */
  failed?: readonly UnfinishedRun[];
}

export interface FlatLevel extends Level {
  x: NdArray<Float64Array>;
  y: NdArray<FloatArray>;
  times?: NdArray<Float64Array>;
  coords?: NdArray<Float64Array>;
  cells?: Cells;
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
  /** Leaves out the runs of these names, which `listRuns` gives. */
  leaveOut?: readonly string[];
  /** Told of runs that were left out, and of what makes a dataset weak. */
  onWarning?: (message: string) => void;
}

/** A dataset's runs, coarse to fine. */
export interface RunList {
  runs: core.ListedRun[];
  level: Caption;
  /** Empty where they have no names. */
  inputs: Caption[];
  /** Those that were stated, with any category's words. */
  ranges: InputInfo[];
}

/** Any option may be left out, and then has the core's default. */
type Optional<Options> = {
  -readonly [Key in keyof Options]?: Options[Key] extends readonly unknown[]
    ? Readonly<Options[Key]>
    : Options[Key] extends object
      ? Optional<Options[Key]>
      : Options[Key];
};

export interface FitOptions extends ReadOptions, Optional<core.TrainOptions> {}

export interface TrainOptions extends FitOptions {
  onProgress?: (progress: core.Progress) => void;
  /** Receives the model as it stands, now and then. Dispose of each when done with it. */
  onSnapshot?: (model: Model, progress: core.Progress) => void;
  /** Milliseconds of training between snapshots. */
  snapshotInterval?: number;
}

export interface ValidateOptions extends FitOptions, Optional<core.ValidateOptions> {
  onProgress?: (progress: core.ValidationProgress) => void;
}

export interface PackOptions extends Cancellable, Partial<core.PackOptions> {}

export interface SensitivityOptions
  extends Cancellable, Labelled, Partial<core.SensitivityOptions> {}

export interface PlanOptions extends Cancellable, Partial<core.PlanOptions> {}

export interface SuggestOptions extends ReadOptions, Partial<core.SuggestOptions> {
  /** The dataset's default model, which spares training one. */
  trained?: Model;
}
