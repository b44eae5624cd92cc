import { checkKeys, describe, flatten } from './arrays.js';
import { bytesOf } from './engine.js';
import type { DataFile, Dataset, DatasetSource, ReadOptions } from './train-types.js';
import type { ArrayInput } from './types.js';
import { MOST_FILE_BYTES, TOO_LARGE, type DataRequest, type RawFile } from './worker/messages.js';

const encode = (text: string): Uint8Array => new TextEncoder().encode(text);

function npyFile(name: string, array: ArrayInput): RawFile {
  const { values, shape } = flatten(array, name);
  const lengths = shape.map((length) => `${length},`).join(' ');
  const fields = `{'descr': '<f${values.BYTES_PER_ELEMENT}', 'fortran_order': False, 'shape': (${lengths})}`;
  const header = encode(`${fields.padEnd(245)}\n`);
  const prefix = Uint8Array.of(0x93, ...encode('NUMPY'), 1, 0, header.length, header.length >> 8);
  return { name: `${name}.npy`, parts: [prefix, header, bytesOf(values)] };
}

/** JSON would turn Infinity and NaN into null, which reads as a missing label. */
function finiteOnly(key: string, value: unknown): unknown {
  if (typeof value !== 'number' || Number.isFinite(value)) return value;
  throw new RangeError(`A level's ${key} must be finite, but is ${value}`);
}

/** Arrays take the same way into the core as files do, and so meet the same checks. */
function arrayFiles(dataset: Dataset): RawFile[] {
  checkKeys(dataset, ['levels', 'inputs', 'channels', 'centering'], 'dataset key');
  if (!Array.isArray(dataset.levels)) throw new TypeError('levels must be an array of levels');
  const files: RawFile[] = [];
  const levels = dataset.levels.map((level, index) => {
    checkKeys(level, ['mesh', 'spacing', 'fidelity', 'x', 'y', 'coords'], 'level key');
    const entry: Record<string, unknown> = { ...level };
    for (const key of ['x', 'y', 'coords'] as const) {
      if (key === 'coords' && (level.coords ?? null) === null) {
        delete entry.coords;
        continue;
      }
      files.push(npyFile(`levels[${index}].${key}`, level[key]));
      entry[key] = files.at(-1)!.name;
    }
    return entry;
  });
  const names = (list?: readonly string[]): unknown => (list?.length === 0 ? undefined : list);
  const { inputs, channels, centering } = dataset;
  const manifest = { levels, inputs: names(inputs), channels: names(channels), centering };
  return [
    { name: 'dataset.json', parts: [encode(JSON.stringify(manifest, finiteOnly))] },
    ...files,
  ];
}

async function rawFiles(files: DataFile[]): Promise<RawFile[]> {
  const named = files.map((file) => {
    if (typeof file?.name !== 'string' || !(file instanceof Blob || 'data' in file)) {
      throw new TypeError(`A file must be a File or { name, data }, but is ${describe(file)}`);
    }
    return 'data' in file ? file : { name: file.webkitRelativePath || file.name, data: file };
  });
  const size = named.reduce((sum, { data }) => sum + (data instanceof Blob ? data.size : 0), 0);
  if (size > MOST_FILE_BYTES) throw new RangeError(TOO_LARGE);

  const raw: RawFile[] = [];
  for (const { name, data } of named) {
    const content = data instanceof Blob ? await data.arrayBuffer() : data;
    raw.push({ name, parts: [typeof content === 'string' ? encode(content) : bytesOf(content)] });
  }
  return raw;
}

export const READ_KEYS = ['entry', 'dropNonfinite', 'onWarning', 'signal'];

export async function dataRequest(
  source: DatasetSource,
  options: ReadOptions,
): Promise<DataRequest> {
  if (typeof source !== 'object' || source === null) {
    throw new TypeError(
      `A dataset must be { levels } or a list of files, but is ${describe(source)}`,
    );
  }
  const settings = { entry: options.entry ?? '', dropNonfinite: options.dropNonfinite ?? false };
  if (source instanceof Blob) return { ...settings, files: await rawFiles([source as File]) };
  if (Symbol.iterator in source || 'length' in source) {
    return { ...settings, files: await rawFiles(Array.from(source)) };
  }
  return { ...settings, files: arrayFiles(source), entry: 'dataset.json' };
}
