import type { InputInfo } from 'ifc-surrogate';

/** A category's word for a value, and otherwise nothing. */
export function wordOf({ categories, values }: InputInfo, value: number): string | undefined {
  return categories[values.indexOf(value)];
}

/** The first word, or the middle of the range on its own scale. */
export function middleOf({ low, high, kind, logarithmic, values }: InputInfo): number {
  const middle = logarithmic ? Math.sqrt(low * high) : (low + high) / 2;
  return values[0] ?? (kind === 'whole' ? Math.round(middle) : middle);
}

/** With a category's word in place of its number. */
export function byName(
  inputs: readonly InputInfo[],
  values: number[],
): Record<string, number | string> {
  return Object.fromEntries(
    inputs.map((input, i) => [input.name, wordOf(input, values[i]) ?? values[i]]),
  );
}
