import { asNumber, asWhole, checkKeys } from './arrays.js';
import { dataRequest, READ_KEYS } from './dataset.js';
import { load } from './index.js';
import { runJob, type JobOptions } from './pool.js';
import type {
  DatasetSource,
  FitOptions,
  FlatDataset,
  LevelErrors,
  ReadOptions,
  TrainOptions,
  ValidateOptions,
  Validation,
} from './train-types.js';
import type { Model } from './types.js';
import type { FitSettings } from './worker/messages.js';

export { setWorkerUrl } from './pool.js';
export type * from './train-types.js';

const FIT_KEYS = ['model', 'rank', 'seed', 'fast', 'iterations', 'onProgress', ...READ_KEYS];

/** Checks the types alone: the defaults and the ranges are the core's. */
function fitSettings({
  model,
  rank,
  seed,
  fast,
  iterations,
  folds,
}: FitOptions & { folds?: number }): FitSettings {
  const whole = (value: unknown, name: string, most?: number): number | undefined =>
    value === undefined ? undefined : asWhole(value, name, 0, most);
  return {
    model: model === undefined ? undefined : String(model),
    rank: whole(rank, 'rank'),
    seed: whole(seed, 'seed', Number.MAX_SAFE_INTEGER),
    fast: fast === undefined ? undefined : Boolean(fast),
    iterations: whole(iterations, 'iterations'),
    folds: whole(folds, 'folds'),
  };
}

interface Callbacks<Report> extends ReadOptions {
  onProgress?: (progress: Report) => void;
  onSnapshot?: (model: Model, progress: Report) => void;
}

function jobOptions<Report>({
  signal,
  onWarning,
  onProgress,
  onSnapshot,
}: Callbacks<Report>): JobOptions {
  return {
    signal,
    async onEvent(event) {
      if ('warning' in event) return void onWarning?.(event.warning);
      const progress = event.progress as Report;
      if (event.snapshot) onSnapshot?.(await load(event.snapshot, { signal }), progress);
      else onProgress?.(progress);
    },
  };
}

/** Fits a model in a worker. `model.save()` gives the same kind of file as `ifc train`. */
export async function train(source: DatasetSource, options: TrainOptions = {}): Promise<Model> {
  checkKeys(options, [...FIT_KEYS, 'onSnapshot', 'snapshotInterval'], 'option');
  const interval = asNumber(options.snapshotInterval ?? 250, 'snapshotInterval');
  const input = {
    fit: fitSettings(options),
    snapshotInterval: options.onSnapshot ? interval : Infinity,
    data: await dataRequest(source, options),
  };
  return load(await runJob('train', input, jobOptions(options)), { signal: options.signal });
}

/** Reads and checks a dataset, and gives its arrays. */
export async function readDataset(
  source: DatasetSource,
  options: ReadOptions = {},
): Promise<FlatDataset> {
  checkKeys(options, READ_KEYS, 'option');
  return runJob('read', await dataRequest(source, options), jobOptions(options));
}

/** A model's errors on runs whose fields are known, level by level, from coarse to fine. */
export async function evaluate(
  model: Model,
  source: DatasetSource,
  options: ReadOptions = {},
): Promise<LevelErrors[]> {
  checkKeys(options, READ_KEYS, 'option');
  const input = { model: model.save(), data: await dataRequest(source, options) };
  return runJob('evaluate', input, jobOptions(options));
}

/** Estimates the error without a test set, by leaving runs out and fitting again. */
export async function validate(
  source: DatasetSource,
  options: ValidateOptions = {},
): Promise<Validation> {
  checkKeys(options, [...FIT_KEYS, 'folds'], 'option');
  const input = { fit: fitSettings(options), data: await dataRequest(source, options) };
  return runJob('validate', input, jobOptions(options));
}
