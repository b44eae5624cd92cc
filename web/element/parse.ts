// Each reads the text of one attribute, or throws an Error that says what to give instead.
import type { Model } from 'ifc-surrogate';

import type { Mark } from '../plot/picture.js';
import { middleOf } from '../ui/inputs.js';
import type { Range } from '../ui/numbers.js';

export const usualPlaySeconds = 6;
const mostNodes = 2 ** 24;

export function refuse(expected: string): never {
  throw new Error(`give ${expected}`);
}

export function label(text: string): number {
  return /^inf(inity)?$/i.test(text.trim()) ? Infinity : Number(text.trim() || NaN);
}

export function finite(text: string): number {
  return Number.isFinite(label(text)) ? label(text) : refuse('a number');
}

export function oneOf<Value extends string>(text: string, values: readonly Value[]): Value {
  return values.find((value) => value === text) ?? refuse(`one of ${values.join(', ')}`);
}

export function list(text: string, separator = ','): string[] {
  return text.split(separator).map((item) => item.trim());
}

function json(text: string, expected: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return refuse(expected);
  }
}

/** "0.3, steel", or JSON: an array, or an object whose missing names take their mid-range. */
export function inputs(text: string, model: Model): number[] {
  const known = model.info.inputs;
  const names = known.map((input) => input.name);
  const menus = known.filter(({ kind }) => kind === 'category');
  const words = menus.map(({ name, categories }) => `; ${name} is ${categories.join(' or ')}`);
  const expected = `${names.length} numbers, or a JSON object with names among ${names.join(', ')}${words.join('')}`;
  const byName = (given: Record<string, unknown>): unknown[] => {
    const keys = Object.keys(given);
    const places = model.findNames(names, keys);
    if (!keys.every((_, key) => places.includes(key))) refuse(expected);
    return places.map((place, i) => (place === null ? middleOf(known[i]) : given[keys[place]]));
  };
  const given = /^\s*[[{]/.test(text)
    ? json(text, expected)
    : list(text).map((item, i) => (known[i]?.categories.includes(item) ? item : label(item)));
  const items = Array.isArray(given) ? given : byName(given as Record<string, unknown>);
  const values = items.map((item, i) =>
    known.at(i)?.kind === 'category'
      ? known[i].values.find((value, k) => item === value || item === known[i].categories[k])
      : item,
  );
  return values.length === names.length && values.every(Number.isFinite)
    ? values
    : refuse(expected);
}

export function shape(text: string): number[] {
  const lengths = text.split(/[x×,]/).map(Number);
  const whole = lengths.every((length) => Number.isInteger(length) && length > 0);
  return whole && lengths.reduce((a, b) => a * b) <= mostNodes
    ? lengths
    : refuse(`lengths such as 128x128, with at most ${mostNodes} nodes`);
}

export function channel(text: string, channels: string[], model: Model): number {
  const isIndex = /^\d+$/.test(text) && !channels.includes(text);
  const index = isIndex ? Number(text) : model.findNames([text], channels)[0];
  return index !== null && index < Math.max(1, channels.length)
    ? index
    : refuse(channels.length > 0 ? `one of ${channels.join(', ')}` : 'none');
}

export function extent(text: string): Range[] {
  return list(text).map((pair) => {
    const [from, to, ...rest] = pair.split(/\s+/).map(Number);
    return Number.isFinite(from - to) && from !== to && rest.length === 0
      ? [from, to]
      : refuse('two numbers for each axis, such as "0 3, -1 1"');
  });
}

export function share(text: string): number {
  return label(text) >= 0 && label(text) <= 1 ? label(text) : refuse('a number from 0 to 1');
}

export function play(text: string): number {
  const seconds = text === '' ? usualPlaySeconds : finite(text);
  return seconds >= 0 ? seconds : refuse('the seconds that a loop takes');
}

export function probe(text: string): number[] | 'none' {
  if (text === 'none') return text;
  const place = list(text).map(label);
  return place.every(Number.isFinite) ? place : refuse('a place such as "1, 0.25", or none');
}

export function marks(text: string, dimensions: number): Mark[] {
  const expected = `a JSON list such as [{"text": "Load", "at": [...], "along": [...]}], with ${dimensions} coordinates`;
  const isPlace = (place: unknown): boolean =>
    Array.isArray(place) && place.length === dimensions && place.every(Number.isFinite);
  const isMark = (mark: Partial<Mark> | null): boolean =>
    typeof mark?.text === 'string' &&
    [mark.at, mark.along ?? mark.at].concat(mark.outline ?? []).every(isPlace);
  const given = json(text, expected);
  return Array.isArray(given) && given.every(isMark) ? given : refuse(expected);
}
