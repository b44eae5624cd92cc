import {
  PACK_RULES,
  PLAN_RULES,
  SENSITIVITY_RULES,
  SUGGEST_RULES,
  TRAIN_RULES,
  VALIDATE_RULES,
} from '../../build-wasm/schema.js';
import { asNumber, checkKeys } from './arrays.js';
import { dataRequest, namedFiles, rawFiles, READ_KEYS } from './dataset.js';
import { load } from './index.js';
import { runJob, type JobOptions } from './pool.js';
import { chooseLabel, LABEL_KEYS } from './query.js';
import { coreSettings } from './settings.js';
import type {
  DataFiles,
  DatasetSource,
  Design,
  FlatDataset,
  LevelErrors,
  PackOptions,
  PlanOptions,
  ReadOptions,
  RunList,
  Sensitivity,
  SensitivityOptions,
  SuggestOptions,
  TrainOptions,
  ValidateOptions,
  Validation,
} from './train-types.js';
import type { Model } from './types.js';

export { setWorkerUrl } from './pool.js';
export type * from './train-types.js';

const FIT_KEYS = [...Object.keys(TRAIN_RULES), 'onProgress', ...READ_KEYS];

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
  const stated = options.snapshotInterval ?? undefined;
  const interval = stated === undefined ? stated : asNumber(stated, 'snapshotInterval');
  const input = {
    fit: coreSettings(options, TRAIN_RULES),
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

/** Enough of a table to hold its header. */
const HEAD_BYTES = 2 ** 14;

/** The names of the manifests and run tables among some files, by their contents. */
export async function findDatasets(files: DataFiles): Promise<string[]> {
  const heads = namedFiles(files).map(({ name, data }) => ({
    name,
    data:
      data instanceof Blob && !/\.(json|zip|npz)$/i.test(name) ? data.slice(0, HEAD_BYTES) : data,
  }));
  return runJob('findDatasets', await rawFiles(heads));
}

/** Reads a dataset, and gives each run's name, label and inputs. */
export async function listRuns(source: DatasetSource, options: ReadOptions = {}): Promise<RunList> {
  checkKeys(options, READ_KEYS, 'option');
  return runJob('listRuns', await dataRequest(source, options), jobOptions(options));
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

/** What tells these runs from those that the model was trained on, or null if they are those. */
export async function trainingDifference(
  model: Model,
  source: DatasetSource,
  options: ReadOptions = {},
): Promise<string | null> {
  checkKeys(options, READ_KEYS, 'option');
  const input = { model: model.save(), data: await dataRequest(source, options) };
  return runJob('trainingDifference', input, jobOptions(options));
}

/** Estimates the error without a test set, by leaving runs out and fitting again. */
export async function validate(
  source: DatasetSource,
  options: ValidateOptions = {},
): Promise<Validation> {
  checkKeys(options, [...FIT_KEYS, ...Object.keys(VALIDATE_RULES)], 'option');
  const fit = coreSettings(options, { ...TRAIN_RULES, ...VALIDATE_RULES });
  const input = { fit, data: await dataRequest(source, options) };
  return runJob('validate', input, jobOptions(options));
}

/** A smaller model file for the web, as `ifc pack` writes it. Serve it through gzip. */
export async function pack(
  model: Model,
  options: PackOptions = {},
): Promise<Uint8Array<ArrayBuffer>> {
  checkKeys(options, [...Object.keys(PACK_RULES), 'signal'], 'option');
  const input = { model: model.save(), settings: coreSettings(options, PACK_RULES) };
  return runJob('pack', input, { signal: options.signal });
}

/** Sobol indices of a quantity or of the whole field, and the quantity's spread. */
export async function sensitivity(
  model: Model,
  options: SensitivityOptions = {},
): Promise<Sensitivity> {
  checkKeys(options, [...Object.keys(SENSITIVITY_RULES), ...LABEL_KEYS, 'signal'], 'option');
  const settings = coreSettings(options, SENSITIVITY_RULES);
  const input = { model: model.save(), settings, label: chooseLabel(options, model.info) };
  return runJob('sensitivity', input, { signal: options.signal });
}

/** A first, nested design. */
export async function plan(options: PlanOptions): Promise<Design> {
  checkKeys(options, [...Object.keys(PLAN_RULES), 'signal'], 'option');
  return runJob('plan', coreSettings(options, PLAN_RULES), { signal: options.signal });
}

/** The next runs, for the most error removed per cost. */
export async function suggest(
  source: DatasetSource,
  options: SuggestOptions = {},
): Promise<Design> {
  checkKeys(options, [...Object.keys(SUGGEST_RULES), ...READ_KEYS, 'trained'], 'option');
  const [settings, data] = [
    coreSettings(options, SUGGEST_RULES),
    await dataRequest(source, options),
  ];
  const model =
    options.trained?.save() ??
    (await runJob('train', { fit: {}, snapshotInterval: Infinity, data }, jobOptions(options)));
  return runJob('suggest', { model, settings, data }, { signal: options.signal });
}
