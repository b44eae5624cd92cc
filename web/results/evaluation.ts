import type { ModelInfo } from 'ifc-surrogate';
import type { LevelErrors } from 'ifc-surrogate/train';

import { html, type Child } from '../ui/dom.js';
import { formatCount, formatNumber } from '../ui/numbers.js';
import { capitalised, errorTable } from './parts.js';

function describe({ runs, extrapolation }: LevelErrors): string {
  const { runsOutsideInputs, beyondFidelities, runsNearOutliers } = extrapolation;
  return [
    formatCount(runs, 'run'),
    ...(runsOutsideInputs > 0 ? [`${runsOutsideInputs} outside the trained inputs`] : []),
    ...(runsNearOutliers > 0 ? [`${runsNearOutliers} near an outlier`] : []),
    ...(beyondFidelities ? ['beyond the trained levels'] : []),
  ].join(', ');
}

/** A model's errors on a test set, level by level. */
export function evaluation(levels: readonly LevelErrors[], info: ModelInfo, name: string): Child {
  const rows = levels.map((level) => ({
    ...level,
    label: html('span', {}, formatNumber(level.label, 6), html('small', {}, describe(level))),
  }));
  const caption = `Errors on ${name}. RMS and largest errors are in the data's units.`;
  return errorTable(caption, capitalised(info.fidelityKind), rows, info.channels);
}
