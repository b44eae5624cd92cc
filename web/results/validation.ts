import type { Validation } from 'ifc-surrogate/train';

import { html, type Child } from '../ui/dom.js';
import { wordOf } from '../ui/inputs.js';
import { formatCount, formatNumber, formatPercent } from '../ui/numbers.js';
import { errorBar, errorTable, facts, notes, orderFact, rmsHeadings, table } from './parts.js';

function heldOutRuns({ runs, channels, inputs }: Validation): HTMLElement {
  const largest = Math.max(...runs.map((run) => run.relative ?? 0));
  const rows = runs.map((run) => [
    `${run.source.replace(/^.*[/\\]/, '')}, row ${run.row}`,
    run.x.map((value, i) => wordOf(inputs[i], value) ?? formatNumber(value)).join(', '),
    errorBar(run.relative, largest),
    ...run.rms.map((rms) => formatNumber(rms)),
  ]);
  const head = ['Run', 'Inputs', 'Relative error', ...rmsHeadings(channels)];
  return html(
    'details',
    {},
    html('summary', {}, 'Each run that was left out'),
    table('The error on each run, of a fit that did not see it', head, rows, 2),
  );
}

/** How far a model can be trusted, from its training data alone. */
export function validation(result: Validation): Child[] {
  const { runs, folds, model, coarseOnly, fineOnly, extrapolation, order } = result;
  const finest = `${result.fidelityKind} ${formatNumber(result.label, 6)}`;
  const fits = [
    [model, 'All levels', 'this model'],
    [coarseOnly, 'Coarse runs alone', 'without the finest level'],
    [fineOnly, 'Fine runs alone', 'without the coarser levels'],
    [extrapolation, 'Extrapolated', `to ${finest}, with that level left out`],
  ] as const;
  const rows = fits.flatMap(([errors, name, detail]) =>
    errors ? [{ ...errors, label: html('span', {}, name, html('small', {}, detail)) }] : [],
  );
  const expectedRms = result.expected.rms.map((rms, i) =>
    result.channels.length > 0
      ? `${formatNumber(rms, 2)} in ${result.channels[i]}`
      : formatNumber(rms, 2),
  );
  const manner = folds < runs.length ? `in ${folds} groups` : 'in turn';
  return [
    html(
      'p',
      {},
      `The ${formatCount(runs.length, 'run')} at ${finest} were left out ${manner}, and predicted ` +
        'by models fitted from scratch without them.',
    ),
    facts([
      [
        'Expected error',
        formatPercent(result.expected.relative),
        'at new inputs, over the trained ranges',
      ],
      ['Inside the 95% band', formatPercent(model.overall.coverage), 'of the left-out values'],
      extrapolation
        ? [
            'One level beyond',
            formatPercent(extrapolation.overall.relative),
            'error of extrapolating',
          ]
        : ['One level beyond', '–', 'too few levels to tell'],
      orderFact(order),
    ]),
    html(
      'p',
      {},
      `In the data's units, expect an RMS error of ${expectedRms.join(', ')}. A few left-out runs are ` +
        'a poor sample of the input ranges, so the expected error is the band over those ranges, ' +
        'scaled by how the left-out errors compare with their own band.',
    ),
    errorTable(
      "Errors on the left-out runs. RMS and largest errors are in the data's units.",
      'Fitted to',
      rows,
      result.channels,
    ),
    notes(result.notes),
    heldOutRuns(result),
  ];
}
