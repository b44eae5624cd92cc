import type { Model } from 'ifc-surrogate';
import { IfcFieldElement, IfcPlotElement } from 'ifc-surrogate/element';
import type { Task } from 'ifc-surrogate/simulators';

import { byId, setText } from '../ui/dom.js';
import { formatDuration, formatNumber, formatPercent, rangeOf } from '../ui/numbers.js';
import type { View } from './link.js';
import { presets, type Preset } from './presets.js';
import { ofChannel, type Score, type Sweep } from './sweep.js';

function verdict(
  mesh: number,
  { stride = 1, offStride }: Preset,
  score: Score | undefined,
): string {
  if (mesh % stride !== 0) {
    return `Mesh ${mesh} is no multiple of ${stride}, as all the trained meshes are. ${offStride} The model cannot know that.`;
  }
  if (!score) return '';
  const { error, nearest, nearestError } = score;
  if (nearest === mesh)
    return `Mesh ${mesh} is a trained mesh. The surrogate is ${formatPercent(error)} off the solver.`;
  const gain =
    nearestError > 1.1 * error ? `: ${formatNumber(nearestError / error, 2)} times as much` : '';
  return (
    `At mesh ${mesh}, which it never saw, the surrogate is ${formatPercent(error)} off the solver. ` +
    `Making do with trained mesh ${nearest} is ${formatPercent(nearestError)} off${gain}.`
  );
}

/** The solver, the surrogate, its error, and the error of the nearest trained mesh. */
export class Panels {
  readonly #solver = byId('solver', IfcPlotElement);
  readonly #surrogate = byId('surrogate', IfcFieldElement);
  readonly #errors = ['difference', 'nearest'].map((id) => byId(id, IfcPlotElement));

  clear(): void {
    for (const plot of [this.#solver, ...this.#errors]) plot.picture = undefined;
    this.#surrogate.model = undefined;
    setText(byId('verdict', HTMLElement), '');
  }

  /** The surrogate answers at once; the solver's panels wait, dimmed, for the sweep. */
  show(task: Task, view: View, model: Model | undefined, sweep: Sweep): void {
    const preset = presets[task.name];
    const { look = {} } = preset;
    const { mesh, inputs, channel } = view;
    const solution = sweep.solutions.get(mesh);
    const solved = solution?.inputs === inputs ? solution : undefined;
    const truth = solved && ofChannel(solved.values, channel, mesh);
    const [min = look.min, max = look.max] = truth && look.min === undefined ? rangeOf(truth) : [];
    const shape = [mesh, mesh];
    const picture = { ...look, shape, axes: task.axes, centering: task.centering };
    const name = task.channels.at(channel) ?? 'value';

    Object.assign(this.#surrogate, {
      model,
      inputs,
      mesh,
      min,
      max,
      shape: shape.join('x'),
      channel: String(channel),
      view: view.view,
      extent: look.extent?.map((range) => range.join(' ')).join(),
      colormap: look.colormap,
      origin: look.origin,
      transpose: look.transpose,
    });
    const score = solved?.scoredModel === model ? solved?.scores?.[channel] : undefined;
    const time = (milliseconds = NaN): string =>
      milliseconds > 0 ? formatDuration(milliseconds) : '';
    const percent = (error?: number): string =>
      error === undefined ? '' : `${formatPercent(error)} error`;
    const texts = {
      'solver-time': solved ? time(solved.milliseconds) : 'solving…',
      'surrogate-time': time(sweep.surrogateTimes.get(mesh)?.milliseconds),
      error: percent(score?.error),
      'nearest-error': percent(score?.nearestError),
    };
    for (const [id, text] of Object.entries(texts)) setText(byId(id, HTMLElement), text);
    this.#solver.classList.toggle('stale', !truth);
    for (const plot of [...this.#errors, byId('verdict', HTMLElement)])
      plot.classList.toggle('stale', !score);
    if (truth) this.#solver.picture = { ...picture, name, values: truth };
    if (!truth || !model || !score) return;

    setText(byId('verdict', HTMLElement), verdict(mesh, preset, score));
    const errors = [mesh, score.nearest].map((label) => {
      const { values } = model.predict(inputs, {
        mesh: label,
        shape,
        out: new Float64Array(solved.values.length),
      });
      return ofChannel(values, channel, mesh).map((value, i) => value - truth[i]);
    });
    // One scale for both, so that the paler is the better.
    const reach = Math.max(...errors.flatMap((values) => rangeOf(values).map(Math.abs)));
    this.#errors.forEach((plot, k) => {
      plot.picture = {
        ...picture,
        name: 'error',
        values: errors[k],
        colormap: 'diverging',
        min: -reach,
        max: reach,
      };
    });
  }
}
