import type { ErrorMetrics } from 'ifc-surrogate/train';

import { html, type Child } from '../ui/dom.js';
import { formatNumber, formatPercent } from '../ui/numbers.js';

/** The first `labels` columns name the row; the rest are figures. */
export function table(caption: string, head: string[], rows: Child[][], labels = 1): HTMLElement {
  const row = (cells: Child[], isHead: boolean): HTMLElement =>
    html(
      'tr',
      {},
      ...cells.map((cell, i) =>
        html(isHead || i < labels ? 'th' : 'td', { class: i < labels ? 'label' : 'figure' }, cell),
      ),
    );
  return html(
    'div',
    { class: 'table', role: 'region', 'aria-label': caption, tabindex: 0 },
    html(
      'table',
      {},
      html('caption', {}, caption),
      html('thead', {}, row(head, true)),
      html('tbody', {}, ...rows.map((cells) => row(cells, false))),
    ),
  );
}

type Fact = [name: string, value: string, detail?: string];

export function orderFact(order: number | null): Fact {
  const detail = order === null ? 'not determined by the data' : 'fitted to the levels';
  return ['Order of convergence', formatNumber(order, 2), detail];
}

export function rmsHeadings(channels: readonly string[]): string[] {
  return channels.length > 0 ? channels.map((name) => `RMS, ${name}`) : ['RMS error'];
}

export function facts(entries: Fact[]): HTMLElement {
  const fact = ([name, value, detail]: Fact): HTMLElement =>
    html('div', {}, html('dt', {}, name), html('dd', {}, value, html('small', {}, detail)));
  return html('dl', { class: 'facts' }, ...entries.map(fact));
}

export function notes(lines: readonly string[]): Child {
  const items = lines.map((line) => html('li', {}, line));
  return items.length > 0 && html('ul', { class: 'notes' }, ...items);
}

export function capitalised(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

/** A relative error beside a bar whose length is its share of `largest`. */
export function errorBar(relative: number | null, largest: number): HTMLElement {
  const bar = html('span', { class: 'error-bar' }, formatPercent(relative));
  bar.style.setProperty('--share', String(largest > 0 ? (relative ?? 0) / largest : 0));
  return bar;
}

export interface ErrorRow {
  label: Child;
  overall: ErrorMetrics;
  channels: ErrorMetrics[];
}

/** Errors in physical units make sense only within a channel, so each has a row of its own. */
export function errorTable(
  caption: string,
  heading: string,
  rows: ErrorRow[],
  channels: readonly string[],
): HTMLElement {
  const named = channels.length > 0;
  const alone = rows.length === 1 && channels.length < 2;
  const largest = Math.max(...rows.flatMap((row) => row.channels.map((m) => m.relative ?? 0)));
  const cells = rows.flatMap((row) =>
    row.channels.map((metrics, channel) => [
      channel === 0 && row.label,
      ...(named ? [channels[channel]] : []),
      alone ? formatPercent(metrics.relative) : errorBar(metrics.relative, largest),
      formatPercent(metrics.ofVariation),
      formatNumber(metrics.rms),
      formatNumber(metrics.largest),
      formatPercent(metrics.coverage),
    ]),
  );
  const figures = [
    'Relative error',
    'Of variation',
    'RMS error',
    'Largest error',
    'Inside 95% band',
  ];
  return table(caption, [heading, ...(named ? ['Channel'] : []), ...figures], cells, named ? 2 : 1);
}
