/** The files and the dataset read from them must fit in WebAssembly's 4 GB together. */
export const MOST_FILE_BYTES = 2 ** 30;
export const TOO_LARGE =
  'The files hold more than 1 GB. Give only those of the dataset, or use the ifc command';

/** A file's content is its parts, end to end. */
export interface RawFile {
  name: string;
  parts: Uint8Array[];
}

export interface DataRequest {
  files: RawFile[];
  entry: string;
  dropNonfinite: boolean;
}

export interface FitSettings {
  model?: string;
  rank?: number;
  seed?: number;
  fast?: boolean;
  iterations?: number;
  folds?: number;
}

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
