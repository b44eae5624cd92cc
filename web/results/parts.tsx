import type { Caption } from 'ifc-surrogate';
import type { ErrorMetrics } from 'ifc-surrogate/train';
import type { ComponentChild, VNode } from 'preact';

import { withUnit } from '../ui/captions.js';
import { formatNumber, formatPercent } from '../ui/numbers.js';

interface TableProps {
  caption: string;
  head: string[];
  rows: ComponentChild[][];
  /** So many columns name the row; the rest are figures. */
  labels?: number;
}

/** With more columns than this, a narrow page shows each row as a block. */
const mostNarrowColumns = 4;

export function Table({ caption, head, rows, labels = 1 }: TableProps): VNode {
  return (
    <div class={head.length > mostNarrowColumns ? 'table wide' : 'table'}>
      <table>
        <caption>{caption}</caption>
        <thead>
          <tr>
            {head.map((title, i) => (
              <th class={i < labels ? 'label' : undefined}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells) => (
            <tr>
              {cells.map((cell, i) => (
                <td class={i < labels ? 'label' : undefined} data-heading={head[i]}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export type Fact = [name: string, value: string, detail?: string];

export function orderFact(order: number | null): Fact {
  const detail = order === null ? 'not determined by the data' : 'fitted to the levels';
  return ['Order of convergence', formatNumber(order, 2), detail];
}

export function Facts({ entries }: { entries: Fact[] }): VNode {
  return (
    <dl class="facts">
      {entries.map(([name, value, detail]) => (
        <div>
          <dt>{name}</dt>
          <dd>
            {value}
            <small>{detail}</small>
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function Notes({ lines }: { lines: readonly string[] }): VNode | null {
  if (lines.length === 0) return null;
  return (
    <ul class="notes">
      {lines.map((line) => (
        <li>{line}</li>
      ))}
    </ul>
  );
}

/** A relative error beside a bar whose length is its share of `largest`. */
export function ErrorBar({ error, largest }: { error: number | null; largest: number }): VNode {
  return (
    <span class="error-bar" style={{ '--share': `${largest > 0 ? (error ?? 0) / largest : 0}` }}>
      {formatPercent(error)}
    </span>
  );
}

/** "0.3 MPa" for one channel, and with their titles for several. */
export function errorsText(errors: readonly number[], channels: readonly Caption[]): string {
  const texts = errors.map((error, i) => {
    const amount = withUnit(formatNumber(error, 2), channels[i].unit);
    return errors.length > 1 ? `${amount} in ${channels[i].title}` : amount;
  });
  return texts.join(', ');
}

interface ErrorTableProps {
  caption: string;
  heading: string;
  rows: { label: ComponentChild; channels: ErrorMetrics[] }[];
  channels: readonly Caption[];
}

/** Errors in physical units make sense only within a channel, so each has a row of its own. */
export function ErrorTable({ caption, heading, rows, channels }: ErrorTableProps): VNode {
  const named = rows.some((row) => row.channels.length > 1);
  const largest = Math.max(...rows.flatMap((row) => row.channels.map((m) => m.relative ?? 0)));
  const cells = rows.flatMap((row) =>
    row.channels.map((metrics, i) => [
      i === 0 && row.label,
      ...(named ? [channels[i].title] : []),
      named || rows.length > 1 ? (
        <ErrorBar error={metrics.relative} largest={largest} />
      ) : (
        formatPercent(metrics.relative)
      ),
      formatPercent(metrics.ofVariation),
      ...[metrics.rms, metrics.largest].map((own) => withUnit(formatNumber(own), channels[i].unit)),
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
  const labels = named ? [heading, 'Channel'] : [heading];
  return (
    <Table caption={caption} head={[...labels, ...figures]} rows={cells} labels={labels.length} />
  );
}
