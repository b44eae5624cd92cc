import type { VNode } from 'preact';

import { withUnit } from './captions.js';
import { bandText, digitsToResolve, formatNumber, formatPercent } from './numbers.js';

/** One number that sums up a design. */
export interface Figure {
  title: string;
  unit: string;
  value: number;
  std: number | undefined;
  /** Its value for the design that this is compared with. */
  reference?: number | undefined;
}

export function Tile({ title, unit, value, std, reference }: Figure): VNode {
  const digits = Math.max(4, std ? Math.min(digitsToResolve(value, std), 8) : 0);
  const change = reference ? (value - reference) / Math.abs(reference) : 0;
  return (
    <div class="scalar">
      <span>{title}</span>
      <strong>{withUnit(formatNumber(value, digits), unit)}</strong>
      <span>{bandText(std)}</span>
      {reference !== undefined && (
        <span>
          Reference {withUnit(formatNumber(reference, digits), unit)}
          {change !== 0 && `, ${change > 0 ? '+' : '−'}${formatPercent(Math.abs(change))}`}
        </span>
      )}
    </div>
  );
}
