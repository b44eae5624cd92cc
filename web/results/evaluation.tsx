import type { Model } from 'ifc-surrogate';
import type { LevelErrors } from 'ifc-surrogate/train';
import type { VNode } from 'preact';

import { heading } from '../ui/captions.js';
import { formatCount, formatNumber } from '../ui/numbers.js';
import { ErrorTable } from './parts.js';

function describe({ runs, extrapolation }: LevelErrors): string {
  const { runsOutsideInputs, beyondFidelities, runsNearOutliers } = extrapolation;
  return [
    formatCount(runs, 'run'),
    ...(runsOutsideInputs > 0 ? [`${runsOutsideInputs} outside the trained inputs`] : []),
    ...(runsNearOutliers > 0 ? [`${runsNearOutliers} near an outlier`] : []),
    ...(beyondFidelities ? ['beyond the trained levels'] : []),
  ].join(', ');
}

interface Props {
  levels: readonly LevelErrors[];
  model: Model;
  /** Of the test set. */
  name: string;
}

/** A model's errors on a test set, level by level. */
export function Evaluation({ levels, model: { captions }, name }: Props): VNode {
  const rows = levels.map((level) => ({
    ...level,
    label: (
      <span>
        {formatNumber(level.label, 6)}
        <small>{describe(level)}</small>
      </span>
    ),
  }));
  return (
    <ErrorTable
      caption={`Errors on ${name}`}
      heading={heading(captions.level)}
      rows={rows}
      channels={captions.channels}
    />
  );
}
