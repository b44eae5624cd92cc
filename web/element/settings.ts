import type { FidelityKind, ModelInfo } from 'ifc-surrogate';

import { colormaps } from '../plot/colour.js';
import { scales, type Picture } from '../plot/picture.js';
import { middleOf } from '../ui/inputs.js';
import type { Range } from '../ui/numbers.js';
import { allChannels, displacements } from './channels.js';

export const fidelityKinds: readonly FidelityKind[] = ['mesh', 'spacing', 'fidelity'];

/** The attributes that say what to predict and how to draw it. */
export const settingNames = [
  ...fidelityKinds,
  'inputs',
  'shape',
  'channel',
  'view',
  'slice',
  'slice-axis',
  'cut',
  'time',
  'play',
  'probe',
  'quantities',
  'deform',
  'deform-scale',
  'colormap',
  'min',
  'max',
  'scale',
  'axis-scale',
  'axes',
  'extent',
  'origin',
  'transpose',
] as const;
export type SettingName = (typeof settingNames)[number];

export interface Settings {
  inputs: number[];
  label: number;
  shape: number[] | undefined;
  channel: number;
  view: 'mean' | 'std';
  /** Undefined unless the model is a series. */
  time: number | undefined;
  /** The seconds that a loop takes, or 0. */
  play: number;
  probe: number[] | 'none' | undefined;
  quantities: string[];
  deform: string | undefined;
  deformScale: number | undefined;
  look: Omit<Picture, 'values'>;
}

type Read = (name: SettingName) => string | null;

export const usualPlaySeconds = 6;
const mostNodes = 2 ** 24;

function refuse(name: string, text: string, expected: string): never {
  throw new Error(`${name}="${text}" cannot be used: give ${expected}.`);
}

function finite(name: string, text: string): number {
  const value = text.trim() === '' ? NaN : Number(text);
  return Number.isFinite(value) ? value : refuse(name, text, 'a number');
}

function oneOf<Value extends string>(name: string, text: string, values: readonly Value[]): Value {
  return (
    values.find((value) => value === text) ?? refuse(name, text, `one of ${values.join(', ')}`)
  );
}

function list(text: string): string[] {
  return text.split(',').map((item) => item.trim());
}

/** "0.3, steel", or JSON: an array, or an object whose missing names take their mid-range. */
function readInputs(text: string | null, { inputs }: ModelInfo): number[] {
  const names = inputs.map((input) => input.name);
  const menus = inputs.filter(({ kind }) => kind === 'category');
  const words = menus.map(({ name, categories }) => `; ${name} is ${categories.join(' or ')}`);
  const expected = `${names.length} numbers, or a JSON object with names among ${names.join(', ')}${words.join('')}`;
  const middles = inputs.map(middleOf);
  if (text === null) return middles;
  let given: unknown;
  try {
    given = /^\s*[[{]/.test(text)
      ? JSON.parse(text)
      : list(text).map((item, i) =>
          inputs[i].categories.includes(item) ? item : finite('', item),
        );
  } catch {
    refuse('inputs', text, expected);
  }
  const named = new Map(Array.isArray(given) ? [] : Object.entries(given as object));
  const items: unknown[] = Array.isArray(given)
    ? given
    : names.map((name, i) => (named.has(name) ? named.get(name) : middles[i]));
  const values = items.map((item, i) =>
    inputs.at(i)?.kind === 'category'
      ? inputs[i].values.find((value, k) => item === value || item === inputs[i].categories[k])
      : item,
  );
  const known = [...named.keys()].every((name) => names.includes(name));
  const usable = known && values.length === names.length && values.every(Number.isFinite);
  return usable ? (values as number[]) : refuse('inputs', text, expected);
}

export function parseLabel(text: string): number {
  return /^inf(inity)?$/i.test(text.trim()) ? Infinity : Number(text.trim() || NaN);
}

function readLabel(read: Read, { fidelityKind, levels }: ModelInfo): number {
  for (const kind of fidelityKinds) {
    const text = read(kind);
    if (text !== null && kind !== fidelityKind) {
      refuse(kind, text, `${fidelityKind}, which is how this model's levels are labelled`);
    }
  }
  const text = read(fidelityKind);
  const label = text === null ? levels[levels.length - 1].label : parseLabel(text);
  return Number.isNaN(label) ? refuse(fidelityKind, text ?? '', 'a number') : label;
}

function readShape(text: string): number[] {
  const shape = text.split(/[x×,]/).map(Number);
  const whole = shape.every((length) => Number.isInteger(length) && length > 0);
  return whole && shape.reduce((a, b) => a * b) <= mostNodes
    ? shape
    : refuse('shape', text, `lengths such as 128x128, with at most ${mostNodes} nodes`);
}

function readChannel(text: string, channels: string[]): number {
  const index = channels.includes(text) ? channels.indexOf(text) : Number(text);
  return Number.isInteger(index) && index >= 0 && index < Math.max(1, channels.length)
    ? index
    : refuse('channel', text, channels.length > 0 ? `one of ${channels.join(', ')}` : 'none');
}

function readExtent(text: string): Range[] {
  return list(text).map((pair) => {
    const [from, to, ...rest] = pair.split(/\s+/).map(Number);
    return Number.isFinite(from - to) && from !== to && rest.length === 0
      ? [from, to]
      : refuse('extent', text, 'two numbers for each axis, such as "0 3, -1 1"');
  });
}

function readSlice(text: string): number {
  const slice = finite('slice', text);
  return slice >= 0 && slice <= 1 ? slice : refuse('slice', text, 'a number from 0 to 1');
}

function readPlay(text: string): number {
  const seconds = text === '' ? usualPlaySeconds : finite('play', text);
  return seconds >= 0 ? seconds : refuse('play', text, 'the seconds that a loop takes');
}

function readProbe(text: string): number[] | 'none' {
  if (text === 'none') return text;
  const place = list(text).map((item) => Number(item || NaN));
  return place.every(Number.isFinite)
    ? place
    : refuse('probe', text, 'a place such as "1, 0.25", or none');
}

/** Throws an Error that names the attribute at fault. */
export function readSettings(read: Read, info: ModelInfo): Settings {
  const optional = <T>(name: SettingName, parse: (text: string) => T): T | undefined => {
    const text = read(name);
    return text === null ? undefined : parse(text);
  };
  const choice = <V extends string>(name: SettingName, values: readonly V[]): V | undefined =>
    optional(name, (text) => oneOf(name, text, values));
  const number = (name: SettingName): number | undefined =>
    optional(name, (text) => finite(name, text));
  for (const name of info.times.length > 0 ? [] : (['time', 'play', 'probe'] as const))
    optional(name, (text) => refuse(name, text, 'a model whose runs are series of fields'));
  const axis = choice('slice-axis', ['0', '1', '2', 'none']);
  const deform = choice('deform', [...displacements(info).keys(), 'none']);
  return {
    inputs: readInputs(read('inputs'), info),
    label: readLabel(read, info),
    shape: optional('shape', readShape),
    channel: optional('channel', (text) => readChannel(text, allChannels(info))) ?? 0,
    view: choice('view', ['mean', 'std']) ?? 'mean',
    time: number('time') ?? info.times.at(-1),
    play: optional('play', readPlay) ?? 0,
    probe: optional('probe', readProbe),
    quantities: (read('quantities') ?? '')
      .split(';')
      .map((text) => text.trim())
      .filter(Boolean),
    deform: deform === 'none' ? undefined : deform,
    deformScale: number('deform-scale'),
    look: {
      colormap: choice('colormap', colormaps),
      origin: choice('origin', ['bottom', 'top']),
      transpose: read('transpose') !== null,
      min: number('min'),
      max: number('max'),
      scale: choice('scale', scales),
      axisScale: choice('axis-scale', scales) ?? (info.logarithmicAxis ? 'log' : undefined),
      axes: optional('axes', list),
      extent: optional('extent', readExtent),
      ...(axis !== 'none' && {
        slice: optional('slice', readSlice),
        cut: number('cut'),
        sliceAxis: axis && Number(axis),
      }),
    },
  };
}
