import { formatNumber, formatPercent } from '../../ui/numbers.js';
import type { Preset } from './presets.js';
import type { Solution } from './sweep.js';

/** How the surrogate fares against one solution, in words. */
export function verdictOf(
  { mesh, model, scores }: Solution,
  channel: number,
  preset: Preset,
): string {
  const { stride = 1, offStride } = preset;
  if (!model) return '';
  if (!scores) {
    const only = model.info.levels[0].label;
    return `All the runs are at mesh ${only}, so the model predicts at no other. Give a second mesh some runs.`;
  }
  if (mesh % stride !== 0)
    return `Mesh ${mesh} is no multiple of ${stride}, as all the trained meshes are. ${offStride}`;
  const { error, neighbour, neighbourError } = scores[channel];
  if (neighbour === mesh)
    return `Mesh ${mesh} is a trained mesh. The surrogate is ${formatPercent(error)} off the solver.`;
  const gain =
    neighbourError > 1.1 * error
      ? `: ${formatNumber(neighbourError / error, 2)} times as much`
      : '';
  return (
    `At mesh ${mesh}, which it never saw, the surrogate is ${formatPercent(error)} off the solver. ` +
    `The better trained neighbour, mesh ${neighbour}, is ${formatPercent(neighbourError)} off${gain}.`
  );
}
