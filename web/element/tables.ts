// What the element shows, as CSV.
import { figuresOf } from '../plot/field-plot.js';
import { kindOf, positionOf } from '../plot/geometry.js';
import { squeeze, stdOf, titleOf } from '../plot/picture.js';
import { heading } from '../ui/captions.js';
import { wordOf } from '../ui/inputs.js';
import { band95, extremesOf } from '../ui/numbers.js';
import type { Design, Scene } from './scene.js';

type Cell = string | number | undefined;

/** A spreadsheet runs a text that starts like a formula, unless an apostrophe comes first. */
function cellText(cell: Cell): string {
  if (typeof cell !== 'string') return cell === undefined || Number.isNaN(cell) ? '' : `${cell}`;
  const text = cell.replace(/^\s*[=+\-@]/, "'$&");
  return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const line = (cells: Cell[]): string => `${cells.map(cellText).join()}\n`;

/** Without the mark, Excel takes the text for another encoding. */
const csvOf = (lines: string[]): Blob => new Blob(['\ufeff', lines.join('')], { type: 'text/csv' });

function numbersOf({ result, picture, quantities }: Design): [string, string, Cell, Cell][] {
  const { model, settings } = result;
  const { inputs, level, time } = model.captions;
  const stated = [
    ...inputs.map((caption, i) => ({
      ...caption,
      value: wordOf(model.info.inputs[i], settings.inputs[i]) ?? settings.inputs[i],
    })),
    { ...level, value: settings.label },
    ...(settings.time === undefined ? [] : [{ ...time, value: settings.time }]),
  ].map((own) => ({ ...own, std: undefined }));
  const extremes = extremesOf(picture.values).map((node, end) => ({
    title: `${picture.name}, ${end ? 'highest' : 'lowest'} node`,
    unit: `${picture.unit}`,
    value: picture.values[node],
    std: stdOf(picture)?.[node],
  }));
  const shown = kindOf(squeeze(picture)) === 'scalars' ? figuresOf(picture) : extremes;
  return [...stated, ...shown, ...quantities.figures].map(({ title, unit, value, std }) => [
    title,
    unit,
    value,
    std && band95 * std,
  ]);
}

/** The inputs, the extremes and the quantities of each design, and any warnings. */
export function numbersFile({ design, reference }: Scene, warnings: string[]): Blob {
  const theirs = reference && numbersOf(reference);
  return csvOf([
    line(['name', 'unit', 'value', '95% band', ...(theirs ? ['reference', 'its 95% band'] : [])]),
    ...numbersOf(design).map((row, i) => line([...row, ...(theirs?.[i].slice(2) ?? [])])),
    ...warnings.map((warning) => line(['warning', '', warning])),
  ]);
}

/** A row for each node of the channel on show. */
export function fieldFile({ design, reference }: Scene): Blob {
  const { picture } = design;
  const nodes = picture.values.length;
  const columns = (own: Design, prefix: string): [string, (node: number) => number][] => {
    const { values, coords, axes = [], unit } = own.picture;
    const std = stdOf(own.picture);
    // The reference has positions of its own only if the shape changes.
    const places = own === design || coords !== picture.coords ? axes : [];
    const all: [string | undefined, (node: number) => number][] = [
      ...places.map((title, k): (typeof all)[0] => [title, (n) => positionOf(own.picture, n)[k]]),
      [titleOf(own.picture), (node) => values[node]],
    ];
    if (std) all.push([heading({ title: 'std. deviation', unit: `${unit}` }), (node) => std[node]]);
    return all.map(([title, read]) => [`${prefix}${title}`, read]);
  };
  const all = [...columns(design, ''), ...(reference ? columns(reference, 'reference ') : [])];
  const rows = Array.from({ length: nodes }, (_, node) => line(all.map(([, read]) => read(node))));
  return csvOf([line(all.map(([title]) => title)), ...rows]);
}
