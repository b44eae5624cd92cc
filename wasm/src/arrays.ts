import type { Engine } from './engine.js';
import type { ArrayInput, FloatArray, InputInfo, Inputs, NdArray } from './types.js';

export function product(shape: readonly number[]): number {
  return shape.reduce((count, length) => count * length, 1);
}

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

function isNdArray(value: unknown): value is NdArray {
  const candidate = value as Partial<NdArray> | null | undefined;
  return isList(candidate?.values) && isList(candidate?.shape);
}

export function describe(value: unknown): string {
  if (typeof value === 'string') return `the text ${JSON.stringify(value)}`;
  if (isList(value)) return 'an array';
  return isObject(value) ? 'an object' : String(value);
}

/** Typed arrays would quietly turn null and '' into 0. */
export function asNumber(value: unknown, name: string): number {
  if (typeof value === 'number') return value;
  throw new TypeError(`${name} must be a number, but is ${describe(value)}`);
}

export function asWhole(value: unknown, name: string, least = 0, most = 2 ** 31 - 1): number {
  const number = asNumber(value, name);
  if (Number.isInteger(number) && number >= least && number <= most) return number;
  throw new RangeError(`${name} must be a whole number from ${least} to ${most}, but is ${number}`);
}

/** A misspelt key would otherwise give the default's answer. */
export function checkKeys(object: unknown, known: readonly string[], noun: string): void {
  if (!isObject(object) || isList(object)) {
    throw new TypeError(`Expected an object of ${noun}s, but got ${describe(object)}`);
  }
  for (const key of Object.keys(object)) {
    if (!known.includes(key)) {
      throw new TypeError(`There is no ${noun} "${key}". Choose from ${known.join(', ')}`);
    }
  }
}

function flattenNested(input: unknown, name: string): NdArray<FloatArray> {
  if (!isList(input)) {
    throw new TypeError(`${name} must be an array or { values, shape }, but is ${describe(input)}`);
  }
  if (input instanceof Float32Array || input instanceof Float64Array) {
    return { values: input, shape: [input.length] };
  }
  const shape = [input.length];
  let row = input;
  for (; isList(row[0]); row = row[0]) shape.push(row[0].length);
  const values = new (row instanceof Float32Array ? Float32Array : Float64Array)(product(shape));

  let next = 0;
  const fill = (list: unknown, axis: number, place: string): void => {
    if (!isList(list) || list.length !== shape[axis]) {
      throw new RangeError(`${place} must be an array of length ${shape[axis]}, like the first`);
    }
    for (let i = 0; i < list.length; i++) {
      const item = list[i];
      if (axis + 1 < shape.length) fill(item, axis + 1, `${place}[${i}]`);
      else values[next++] = typeof item === 'number' ? item : asNumber(item, `${place}[${i}]`);
    }
  };
  fill(input, 0, name);
  return { values, shape };
}

/** Flat floating-point values are used as they are; anything else is copied. */
export function flatten(input: ArrayInput, name: string): NdArray<FloatArray> {
  if (!isNdArray(input)) return flattenNested(input, name);
  const { values } = flattenNested(input.values, `${name}.values`);
  const shape = Array.from(input.shape, (length) => asWhole(length, `A length in ${name}.shape`));
  if (values.length !== product(shape)) {
    throw new RangeError(`${name} has ${values.length} values, which do not fill [${shape}]`);
  }
  return { values, shape };
}

export interface Runs {
  /** (count, inputs) */
  x: Float64Array;
  count: number;
  /** The result's leading axes: none for one query. */
  shape: number[];
}

type InputFinder = Pick<Engine<string>, 'findNames'>;

function namedValues(query: unknown, names: readonly string[], finder: InputFinder): unknown[] {
  const keys = isObject(query) ? Object.keys(query) : [];
  // Names that are spelt as the model's need no call into the core.
  const spelt = keys.every((key) => names.includes(key))
    ? names
    : finder.findNames(names, keys).map((place, i) => (place === null ? names[i] : keys[place]));
  checkKeys(query, spelt, 'input');
  return spelt.map((key) => (query as Record<string, unknown>)[key]);
}

function queryValues(
  query: unknown,
  names: readonly string[],
  finder: InputFinder,
): ArrayLike<unknown> {
  if (!isList(query)) return namedValues(query, names, finder);
  if (query.length === names.length) return query;
  throw new RangeError(
    `A query needs ${names.length} inputs (${names.join(', ')}), but has ${query.length}. ` +
      'Give a batch as an array of queries',
  );
}

function splitRows(input: NdArray): unknown[] {
  const { values, shape } = flatten(input, 'The batch');
  if (shape.length !== 2) throw new RangeError('A batch must have the shape [runs, inputs]');
  const [runs, width] = shape;
  return Array.from({ length: runs }, (_, run) => values.subarray(run * width, (run + 1) * width));
}

/** Puts one query, or a batch of them, in the order of `known`, with numbers for their words. */
export function gatherRuns(
  inputs: Inputs,
  known: readonly (Pick<InputInfo, 'name'> & Partial<InputInfo>)[],
  finder: InputFinder,
): Runs {
  const names = known.map(({ name }) => name);
  let batch: unknown[] | undefined;
  if (isNdArray(inputs)) batch = splitRows(inputs);
  else if (Array.isArray(inputs) && (!inputs.length || isObject(inputs[0]))) batch = inputs;

  const queries = batch ?? [inputs];
  const x = new Float64Array(queries.length * names.length);
  for (let run = 0; run < queries.length; run++) {
    const values = queryValues(queries[run], names, finder);
    for (let i = 0; i < names.length; i++) {
      const { categories, values: numbers } = known[i];
      const isWord = categories?.length && typeof values[i] === 'string';
      const value = isWord ? numbers![categories.indexOf(values[i] as string)] : values[i];
      if (!Number.isFinite(value)) {
        const place = `The input "${names[i]}"${batch ? ` of query ${run}` : ''}`;
        const wanted = categories?.join(' or ') || 'a finite number';
        throw new TypeError(`${place} must be ${wanted}, but is ${describe(values[i])}`);
      }
      x[run * names.length + i] = value as number;
    }
  }
  return { x, count: queries.length, shape: batch ? [batch.length] : [] };
}
