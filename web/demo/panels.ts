import type { Model } from 'ifc-surrogate';
import { IfcFieldElement, IfcPlotElement } from 'ifc-surrogate/element';
import type { Task } from 'ifc-surrogate/simulators';

import { byId, setText } from '../ui/dom.js';
import { formatDuration, formatPercent, rangeOf } from '../ui/numbers.js';
import type { View } from './link.js';
import { presets } from './presets.js';
import type { Sweep } from './sweep.js';

/** The solver, the surrogate and their difference, side by side. */
export class Panels {
  readonly #solver = byId('solver', IfcPlotElement);
  readonly #surrogate = byId('surrogate', IfcFieldElement);
  readonly #difference = byId('difference', IfcPlotElement);

  clear(): void {
    this.#solver.picture = this.#difference.picture = this.#surrogate.model = undefined;
  }

  /** The surrogate answers at once; the solver's panels wait, dimmed, for the sweep. */
  async show(task: Task, view: View, model: Model | undefined, sweep: Sweep): Promise<void> {
    const { look = {} } = presets[task.name];
    const { mesh, inputs, channel } = view;
    const solution = sweep.solutions.get(mesh);
    const solved = solution?.inputs === inputs ? solution : undefined;
    const ofChannel = (values: Float64Array): Float64Array =>
      values.subarray(channel * mesh * mesh, (channel + 1) * mesh * mesh);
    const truth = solved && ofChannel(solved.values);
    const [min = look.min, max = look.max] = truth && look.min === undefined ? rangeOf(truth) : [];
    const picture = { ...look, shape: [mesh, mesh], axes: task.axes, centering: task.centering };

    Object.assign(this.#surrogate, {
      model,
      inputs,
      mesh,
      min,
      max,
      shape: `${mesh}x${mesh}`,
      channel: String(channel),
      view: view.view,
      axes: task.axes.join(),
      extent: look.extent?.map((range) => range.join(' ')).join(),
      colormap: look.colormap,
      origin: look.origin,
      transpose: look.transpose,
    });
    const score = solved?.scoredModel === model ? solved?.score : undefined;
    const time = (milliseconds = NaN): string =>
      milliseconds > 0 ? formatDuration(milliseconds) : '';
    setText(byId('solver-time', HTMLElement), solved ? time(solved.milliseconds) : 'solving…');
    setText(
      byId('surrogate-time', HTMLElement),
      time(sweep.surrogateTimes.get(mesh)?.milliseconds),
    );
    setText(byId('error', HTMLElement), score ? `${formatPercent(score.error)} error` : '');
    for (const plot of [this.#solver, this.#difference]) plot.classList.toggle('stale', !truth);
    if (!truth) return;
    this.#solver.picture = { ...picture, values: truth };

    // The element predicts in a microtask that is already queued.
    await Promise.resolve();
    const { prediction } = this.#surrogate;
    this.#difference.picture = prediction && {
      ...picture,
      values: ofChannel(prediction.values).map((value, i) => value - truth[i]),
      colormap: 'diverging',
      min: undefined,
      max: undefined,
    };
  }
}
