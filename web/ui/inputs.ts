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

/** Whether no run was made at a value, or on both sides of it. */
export function isUntrained({ low, high, kind, stated }: InputInfo, value: number): boolean {
  const period = stated[1] - stated[0];
  const own = kind === 'periodic' ? value - period * Math.floor((value - low) / period) : value;
  return own < low || own > high || (kind === 'whole' && stated.length > 0 && own % 1 !== 0);
}
