import type { Caption, InputInfo } from 'ifc-surrogate';

import { wordOf } from './inputs.js';
import { formatNumber } from './numbers.js';

/** "Radius [mm]" */
export function heading({ title, unit }: { title: string; unit?: string | undefined }): string {
  return unit ? `${title} [${unit}]` : title;
}

/** "6.5 mm" */
export function withUnit(number: string, unit: string | undefined): string {
  return unit && number !== '–' ? `${number} ${unit}` : number;
}

/** "Radius = 6.5 mm", or "Metal = steel". */
export function inputText(
  input: InputInfo | undefined,
  { title, unit }: Caption,
  value: number,
  digits = 6,
): string {
  return `${title} = ${(input && wordOf(input, value)) ?? withUnit(formatNumber(value, digits), unit)}`;
}

/** What a picture of a model may show, each with its title. */
export const views = [
  ['mean', 'Prediction'],
  ['std', 'Std. deviation'],
] as const;
