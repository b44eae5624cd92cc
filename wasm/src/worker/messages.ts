import type { Cells, Dataset } from '../train-types.js';
import type { Caption, ChannelBounds, FidelityKind, FloatArray, NdArray } from '../types.js';

/** The files and the dataset read from them must fit in WebAssembly's 4 GB together. */
export const MOST_FILE_BYTES = 2 ** 30;
export const TOO_LARGE =
  'The files or arrays hold more than 1 GB. Give only those of the dataset, or use the ifc command';

export interface RawFile {
  name: string;
  bytes: Uint8Array;
}

export interface RawLevel<Values, Numbers> {
  fidelityKind: FidelityKind;
  /** One for all runs, or one for each. */
  labels: number[];
  x: Values;
  y: Values;
  times: Values | null;
  coords: Values | null;
  cells: Record<keyof Cells, Numbers> | null;
  cellTable: Values | null;
  cellCentred: boolean;
  regions: { name: string; sides: Record<keyof Cells, Numbers>; cells: Numbers }[];
  extent: number[];
  axes: readonly string[];
  fixedCoords: readonly (number | null)[];
}

/** A dataset with its arrays as they are, or as places in WebAssembly memory. */
export interface RawDataset<Values = NdArray<FloatArray>, Numbers = Uint32Array> extends Omit<
  Dataset,
  'levels' | 'bounds' | 'units' | 'titles'
> {
  captions: readonly Caption[];
  bounds: Omit<ChannelBounds, 'outputs'>[];
  levels: RawLevel<Values, Numbers>[];
}

export type DataRequest = { dropNonfinite: boolean; leaveOut: readonly string[] } & (
  { files: RawFile[]; entry: string } | { arrays: RawDataset }
);

export interface JobRequest {
  job: string;
  input: unknown;
}

export type JobEvent =
  { warning: string } | { progress: { fraction: number }; snapshot?: Uint8Array };

export type JobReply =
  | { event: JobEvent }
  | (({ result: unknown } | { error: unknown }) & {
      /** The worker is in no state to take another job. */
      fatal?: boolean;
    });
