import type { Validation } from 'ifc-surrogate/train';
import type { VNode } from 'preact';

import { inputText, withUnit } from '../ui/captions.js';
import { formatCount, formatNumber, formatPercent } from '../ui/numbers.js';
import { ErrorBar, errorsText, ErrorTable, Facts, Notes, orderFact, Table } from './parts.js';

function HeldOutRuns({ runs, inputs, captions }: Validation): VNode {
  const largest = Math.max(...runs.map((run) => run.relative ?? 0));
  const rows = runs.map((run) => [
    `${run.source.replace(/^.*[/\\]/, '')}, row ${run.row}`,
    run.x.map((value, i) => inputText(inputs[i], captions.inputs[i], value, 3)).join(', '),
    <ErrorBar error={run.relative} largest={largest} />,
    <span class="prose">{errorsText(run.rms, captions.channels)}</span>,
  ]);
  return (
    <details>
      <summary>Each run that was left out</summary>
      <Table
        caption="The error on each run, of a fit that did not see it"
        head={['Run', 'Inputs', 'Relative error', 'RMS error']}
        rows={rows}
        labels={2}
      />
    </details>
  );
}

/** How far a model can be trusted, from its training data alone. */
export function Trust({ result }: { result: Validation }): VNode {
  const { runs, folds, model, coarseOnly, fineOnly, extrapolation, order, captions } = result;
  const label = withUnit(formatNumber(result.label, 6), captions.level.unit);
  const finest = `${captions.level.title.toLowerCase()} ${label}`;
  const fits = [
    [model, 'All levels', 'this model'],
    [coarseOnly, 'Coarse runs alone', 'without the finest level'],
    [fineOnly, 'Fine runs alone', 'without the coarser levels'],
    [extrapolation, 'Extrapolated', `to ${finest}, with that level left out`],
  ] as const;
  const rows = fits.flatMap(([errors, name, detail]) => {
    const title = (
      <span>
        {name}
        <small>{detail}</small>
      </span>
    );
    return errors ? [{ ...errors, label: title }] : [];
  });
  return (
    <>
      <p>
        The {formatCount(runs.length, 'run')} at {finest} were left out{' '}
        {folds < runs.length ? `in ${folds} groups` : 'in turn'}, and predicted by models fitted
        from scratch without them.
      </p>
      <Facts
        entries={[
          [
            'Expected error',
            formatPercent(result.expected.relative),
            'at new inputs, over the trained ranges',
          ],
          ['Inside the 95% band', formatPercent(model.overall.coverage), 'of the left-out values'],
          [
            'One level beyond',
            formatPercent(extrapolation?.overall.relative ?? null),
            extrapolation ? 'error of extrapolating' : 'too few levels to tell',
          ],
          orderFact(order),
        ]}
      />
      <p>
        The RMS error to expect: {errorsText(result.expected.rms, captions.channels)}. A few
        left-out runs are a poor sample of the input ranges, so the expected error is the band over
        those ranges, scaled by how the left-out errors compare with their own band.
      </p>
      <ErrorTable
        caption="Errors on the left-out runs"
        heading="Fitted to"
        rows={rows}
        channels={captions.channels}
      />
      <Notes lines={result.notes} />
      <HeldOutRuns {...result} />
    </>
  );
}
