import type { Sensitivity } from 'ifc-surrogate/train';

import { html, type Child } from '../ui/dom.js';
import { band95, formatNumber, formatWithin } from '../ui/numbers.js';

const mostBars = 12;

function bar(name: string, first: number, total: number): HTMLElement {
  const percent = (share: number): string => `${Math.round(100 * share)}%`;
  const track = html(
    'dd',
    {},
    html('span', { class: 'sobol-bar' }),
    `${percent(first)} / ${percent(total)}`,
  );
  track.style.setProperty('--first', String(first));
  track.style.setProperty('--total', String(Math.max(first, total)));
  return html('div', {}, html('dt', {}, name), track);
}

function chart({ quantity, inputs, first, total, spread, tied }: Sensitivity): HTMLElement {
  const order = [...inputs.keys()]
    .sort((a, b) => Math.max(total[b], first[b]) - Math.max(total[a], first[a]))
    .slice(0, mostBars);
  const within = (value: number): string =>
    formatWithin(value, [spread?.lower ?? 0, spread?.upper ?? 0]);
  return html(
    'figure',
    { class: 'sobol' },
    html('figcaption', {}, quantity || 'The whole field'),
    html('dl', {}, ...order.map((i) => bar(inputs[i], first[i], total[i]))),
    inputs.length > mostBars &&
      html('small', {}, `The other ${inputs.length - mostBars} inputs matter less.`),
    tied.length > 0 &&
      html(
        'small',
        {},
        `Constraints tie ${tied.join(', ')} together. The first share of each includes what it tells of the others, and the second only what they leave free. `,
      ),
    !!spread &&
      html(
        'small',
        {},
        `Its mean is ${within(spread.mean)}, and 95% of it lies from ${within(spread.lower)} to ${within(spread.upper)}. The model's own error is ± ${formatNumber(band95 * spread.error, 2)} (95%).`,
      ),
  );
}

/** Sobol indices, as a bar for each input. */
export function sensitivities(results: readonly Sensitivity[]): Child[] {
  return [
    html(
      'p',
      { class: 'muted' },
      "Each input's share of the variance over the trained ranges: alone (dark), and with its interactions (pale).",
    ),
    html('div', { class: 'columns' }, ...results.map(chart)),
  ];
}
