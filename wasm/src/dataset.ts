import { asNumber, checkKeys, describe, flatten, isList } from './arrays.js';
import { bytesOf } from './engine.js';
import type {
  Cells,
  DataFile,
  DataFiles,
  Dataset,
  DatasetSource,
  Level,
  ReadOptions,
  Region,
} from './train-types.js';
import type { ArrayInput, FloatArray, NdArray } from './types.js';
import {
  MOST_FILE_BYTES,
  TOO_LARGE,
  type DataRequest,
  type RawDataset,
  type RawFile,
} from './worker/messages.js';

const FIDELITY_KEYS = ['mesh', 'spacing', 'fidelity'] as const;

/** JSON would turn Infinity and NaN into null. */
function finiteLabels(labels: unknown, name: string): number[] {
  return Array.from(isList(labels) ? labels : [labels], (label) => {
    if (Number.isFinite(asNumber(label, name))) return label as number;
    throw new RangeError(`${name} must be finite, but is ${label}`);
  });
}

function isCellList(cells: Level['cells']): cells is Cells {
  return typeof cells === 'object' && cells !== null && 'types' in cells;
}

function checkedCells({ types, nodes, ends }: Cells, name: string): Cells {
  if ([types, nodes, ends].every((array) => array instanceof Uint32Array))
    return { types, nodes, ends };
  throw new TypeError(`${name} needs types, nodes and ends, each a Uint32Array`);
}

function rawRegion(region: Region, place: string): Required<Region> {
  checkKeys(region, ['name', 'sides', 'cells'], 'region key');
  const none = new Uint32Array();
  const { name, sides = { types: none, nodes: none, ends: none }, cells = none } = region;
  if (!(cells instanceof Uint32Array)) throw new TypeError(`${place}.cells must be a Uint32Array`);
  return { name, sides: checkedCells(sides, `${place}.sides`), cells };
}

function rawLevel(level: Level, index: number): RawDataset['levels'][number] {
  const place = `levels[${index}]`;
  checkKeys(
    level,
    [
      ...FIDELITY_KEYS,
      'x',
      'y',
      'times',
      'coords',
      'cells',
      'cellCentred',
      'regions',
      'extent',
      'axes',
      'fixedCoords',
    ],
    'level key',
  );
  const kinds = FIDELITY_KEYS.filter((key) => (level[key] ?? null) !== null);
  if (kinds.length !== 1) {
    throw new TypeError(`${place} needs exactly one of ${FIDELITY_KEYS.join(', ')}`);
  }
  const optional = (array: ArrayInput | undefined, key: string): NdArray<FloatArray> | null =>
    (array ?? null) === null ? null : flatten(array!, `${place}.${key}`);
  const { cells } = level;
  return {
    fidelityKind: kinds[0],
    labels: finiteLabels(level[kinds[0]], `${place}.${kinds[0]}`),
    x: flatten(level.x, `${place}.x`),
    y: flatten(level.y, `${place}.y`),
    times: optional(level.times, 'times'),
    coords: optional(level.coords, 'coords'),
    cells: isCellList(cells) ? checkedCells(cells, `${place}.cells`) : null,
    cellTable: isCellList(cells) ? null : optional(cells, 'cells'),
    cellCentred: level.cellCentred ?? false,
    regions: (level.regions ?? []).map((region, k) => rawRegion(region, `${place}.regions[${k}]`)),
    extent: Array.from(optional(level.extent, 'extent')?.values ?? []),
    axes: level.axes ?? [],
    fixedCoords: level.fixedCoords ?? [],
  };
}

function rawBounds(bounds: NonNullable<Dataset['bounds']>): RawDataset['bounds'] {
  const named = typeof bounds === 'object' && !isList(bounds) ? bounds : { '': bounds };
  const isLimit = (limit: unknown): boolean =>
    limit === null || (typeof limit === 'number' && !Number.isNaN(limit));
  return Object.entries(named).map(([channel, pair]: [string, unknown]) => {
    const limits = isList(pair) ? Array.from(pair) : [];
    if (limits.length !== 2 || !limits.every(isLimit)) {
      throw new TypeError(
        `bounds must be such as { c: [0, 1], p: [0, null] }, but holds ${describe(pair)}`,
      );
    }
    const [low, high] = limits as (number | null)[];
    return { channel, low, high };
  });
}

/** Flattens the arrays. The rules for their shapes are the core's. */
function rawDataset(dataset: Dataset): RawDataset {
  checkKeys(
    dataset,
    [
      'levels',
      'inputs',
      'channels',
      'centering',
      'timeUnit',
      'units',
      'titles',
      'bounds',
      'trust',
      'notes',
      'ranges',
      'where',
      'pending',
      'failed',
    ],
    'dataset key',
  );
  if (!Array.isArray(dataset.levels)) throw new TypeError('levels must be an array of levels');
  const levels = dataset.levels.map(rawLevel);
  const arrays = levels.flatMap(({ x, y, coords, cellTable }) => [x, y, coords, cellTable]);
  const size = arrays.reduce((sum, array) => sum + (array?.values.byteLength ?? 0), 0);
  if (size > MOST_FILE_BYTES) throw new RangeError(TOO_LARGE);
  const { inputs, channels, centering } = dataset;
  return {
    levels,
    inputs: inputs ?? [],
    channels: channels ?? [],
    centering: centering ?? undefined,
    timeUnit: dataset.timeUnit ?? '',
    bounds: rawBounds(dataset.bounds ?? {}),
    captions: [
      ...Object.entries(dataset.units ?? {}).map(([name, unit]) => ({ name, title: '', unit })),
      ...Object.entries(dataset.titles ?? {}).map(([name, title]) => ({ name, title, unit: '' })),
    ],
    trust: dataset.trust ?? [],
    notes: dataset.notes ?? [],
    ranges: dataset.ranges ?? [],
    where: dataset.where ?? [],
    pending: dataset.pending ?? [],
    failed: dataset.failed ?? [],
  };
}

export function namedFiles(files: DataFiles): Extract<DataFile, { data: unknown }>[] {
  return Array.from(files instanceof Blob ? [files] : files, (file) => {
    if (typeof file?.name !== 'string' || !(file instanceof Blob || 'data' in file)) {
      throw new TypeError(`A file must be a File or { name, data }, but is ${describe(file)}`);
    }
    return 'data' in file ? file : { name: file.webkitRelativePath || file.name, data: file };
  });
}

export async function rawFiles(files: DataFiles): Promise<RawFile[]> {
  const named = namedFiles(files);
  const size = named.reduce((sum, { data }) => sum + (data instanceof Blob ? data.size : 0), 0);
  if (size > MOST_FILE_BYTES) throw new RangeError(TOO_LARGE);

  const reading = named.map(async ({ name, data }) => {
    const content = data instanceof Blob ? await data.arrayBuffer() : data;
    const bytes =
      typeof content === 'string' ? new TextEncoder().encode(content) : bytesOf(content);
    return { name, bytes };
  });
  return Promise.all(reading);
}

export const READ_KEYS = ['entry', 'dropNonfinite', 'leaveOut', 'onWarning', 'signal'];

export async function dataRequest(
  source: DatasetSource,
  options: ReadOptions,
): Promise<DataRequest> {
  if (typeof source !== 'object' || source === null) {
    throw new TypeError(
      `A dataset must be { levels } or a list of files, but is ${describe(source)}`,
    );
  }
  const entry = options.entry ?? '';
  const [dropNonfinite, leaveOut] = [options.dropNonfinite ?? false, options.leaveOut ?? []];
  if (source instanceof Blob || Symbol.iterator in source || 'length' in source)
    return { dropNonfinite, leaveOut, entry, files: await rawFiles(source) };
  return { dropNonfinite, leaveOut, arrays: rawDataset(source) };
}
