/// <reference lib="esnext.disposable" preserve="true" />

import type * as core from '../../build-wasm/schema.js';

export type {
  Caption,
  Captions,
  Centering,
  ChannelBounds,
  DerivedChannel,
  Extrapolation,
  FidelityKind,
  Grid,
  InputInfo,
  LevelInfo,
  ModelKind,
  StopReason,
  TrainSummary,
} from '../../build-wasm/schema.js';

/** Numbers in row-major order, with their shape. */
export interface NdArray<Values extends ArrayLike<number> = ArrayLike<number>> {
  values: Values;
  shape: readonly number[];
}

/** Cells of any types, in VTK's numbering and order. */
export interface Cells {
  types: Uint32Array;
  /** Node numbers from 0, cell after cell. */
  nodes: Uint32Array;
  /** Where each cell's numbers end in `nodes`. */
  ends: Uint32Array;
}

export type NestedArray = ArrayLike<number> | readonly NestedArray[];
/** An array of any rank: nested arrays, or flat values with a shape. */
export type ArrayInput = NestedArray | NdArray;
export type FloatArray = Float32Array | Float64Array;

/** One run's inputs, by position or by name. A category is given as its word. */
export type Query =
  ArrayLike<number> | readonly (number | string)[] | Readonly<Record<string, number | string>>;
/** One query or a batch of them. A batch may also be flat values of shape (runs, inputs). */
export type Inputs = Query | readonly Query[] | NdArray;

/** One of these keys says how fine a run is. */
export type Fidelity = Omit<Labelled, 'label'>;

/** What `ifc info --json` prints, with its keys in camel case. */
export interface ModelInfo extends core.ModelInfo {
  /** The finest trained grid: up to three axes, `[nodes]` with coords, and `[]` for a scalar. */
  readonly shape: readonly number[];
}

export type Labelled = { [Key in keyof core.LabelOptions]?: number };

export interface Timed {
  /**
   * For a transient. An array adds an axis after the runs, and a number adds none. By default a
   * series is at its own `info.times`.
   */
  time?: number | ArrayLike<number>;
}

export interface PredictOptions<Out extends FloatArray = Float32Array>
  extends Labelled, Timed, Partial<Omit<core.PredictOptions, 'std' | 'time'>> {
  /** The regular grid to predict on, in place of the finest trained. */
  shape?: readonly number[];
  /** The nodes to predict at, (nodes, 1 to 3). */
  coords?: ArrayInput;
  /** The array to fill. A Float64Array keeps a small signal on a large offset. */
  out?: Out;
  /** Asks for a standard deviation per value: `true`, or the array to fill. */
  std?: boolean | Out;
}

export interface Prediction<Out extends FloatArray = Float32Array> {
  values: Out;
  /** The runs (for a batch), any times, the channels (if the model has any), then the grid. */
  shape: number[];
  std?: Out;
  /** Where the model's own nodes lie, if its shape changes: ([runs,] nodes, 1 to 3). */
  coords?: NdArray<Float64Array>;
  /** Likewise the points that its cells join, if its values belong to cells. */
  corners?: NdArray<Float64Array>;
  extrapolation: core.Extrapolation;
}

/** An `extrapolation` in words. */
export interface Explanation {
  /** As the command gives them. */
  warnings: string[];
  /** For each input, whether it lies outside its trained range in any run. */
  untrained: boolean[];
}

/** A trained surrogate. */
export interface Model extends Disposable {
  readonly info: ModelInfo;
  /** The title and the unit of each input, channel and axis. */
  readonly captions: core.Captions;
  /** The finest trained mesh's nodes, (nodes, 1 to 3), or null for a regular grid. */
  readonly coords: NdArray<Float64Array> | null;
  /** That mesh's elements, or null if it has none. */
  readonly cells: Cells | null;
  /** Where values belong to cells, the points that those join; `coords` are then their centres. */
  readonly corners: NdArray<Float64Array> | null;
  /** Predicts fields, by default at the finest trained fidelity and on its grid. */
  predict<Out extends FloatArray = Float32Array>(
    inputs: Inputs,
    options?: PredictOptions<Out>,
  ): Prediction<Out>;
  /** Takes the inputs and the fidelity of the query that gave `extrapolation`. */
  explain(extrapolation: core.Extrapolation, inputs: Inputs, options?: Labelled): Explanation;
  /** The place of each of its `names` among those that a person has `given`, as a query finds it. */
  findNames(names: readonly string[], given: readonly string[]): (number | null)[];
  /** The bytes of the model file. */
  save(): Uint8Array<ArrayBuffer>;
  /** Frees the model's WebAssembly memory. */
  dispose(): void;
}

export type Bytes = ArrayBuffer | ArrayBufferView;
/** A URL (in Node also a path), the file's bytes, a File or a fetch response. */
export type ModelSource = string | URL | Bytes | Blob | Response;

export interface Cancellable {
  /** Aborting it stops the work at once, and rejects with the signal's reason. */
  signal?: AbortSignal;
}
