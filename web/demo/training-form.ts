import type { ModelKind } from 'ifc-surrogate';

import { Chart } from '../ui/chart.js';
import { byId, fill, html, setText } from '../ui/dom.js';
import { mostGrown, mostRuns, type Fit } from './link.js';
import { modelKinds } from './model-kinds.js';
import type { Study } from './study.js';

/** The settings of a fit, and its progress. */
export class TrainingForm {
  readonly #form = byId('training', HTMLFormElement);
  readonly #kind = byId('kind', HTMLSelectElement);
  readonly #rank = byId('rank', HTMLInputElement);
  readonly #seed = byId('seed', HTMLInputElement);
  readonly #fast = byId('fast', HTMLInputElement);
  readonly #aligned = byId('aligned', HTMLInputElement);
  readonly #cancel = byId('cancel', HTMLButtonElement);
  readonly #chart = new Chart(byId('loss-chart', HTMLElement), 'The loss against the iteration');
  #runs: HTMLInputElement[] = [];
  readonly #grow = byId('grow', HTMLButtonElement);
  #fit: Fit | undefined;
  #hasNoNetwork = false;
  #hadWarp = false;

  constructor(onTrain: (fit: Fit) => void, onCancel: () => void) {
    fill(
      this.#kind,
      ...modelKinds.map(({ kind, title }) => html('option', { value: kind }, title)),
    );
    this.#kind.addEventListener('input', () => this.#explain());
    this.#aligned.addEventListener('input', () => {
      if (this.#fit) onTrain({ ...this.#fit, aligned: this.#aligned.checked });
    });
    this.#cancel.addEventListener('click', onCancel);
    this.#form.addEventListener('submit', (event) => {
      event.preventDefault();
      const [runs, seed] = [
        this.#runs.map((input) => input.valueAsNumber),
        this.#seed.valueAsNumber,
      ];
      // Suggested runs stay for as long as the design that they were added to.
      const kept =
        [runs, seed].join() === [this.#fit?.runs, this.#fit?.seed].join()
          ? (this.#fit?.grown ?? 0)
          : 0;
      onTrain({
        model: this.#kind.value as ModelKind,
        rank: this.#rank.valueAsNumber,
        seed,
        fast: this.#fast.checked,
        aligned: this.#aligned.checked,
        runs,
        grown: kept + Number(event.submitter === this.#grow),
      });
    });
  }

  open({ source, fit }: Study): void {
    this.#form.hidden = !source.task && !source.training;
    this.#kind.value = fit.model;
    this.#rank.valueAsNumber = fit.rank;
    this.#seed.valueAsNumber = fit.seed;
    this.#fast.checked = fit.fast;
    this.#hadWarp = false;
    const meshes = source.task?.meshes ?? [];
    this.#runs = meshes.map((_, level) =>
      html('input', {
        type: 'number',
        min: 0,
        max: mostRuns,
        required: true,
        value: fit.runs[level],
      }),
    );
    const labels = meshes.map((mesh, level) =>
      html('label', {}, `${mesh} × ${mesh}`, this.#runs[level]),
    );
    fill(byId('runs', HTMLElement), ...labels);
    this.#explain();
  }

  #explain(): void {
    const chosen = modelKinds.find(({ kind }) => kind === this.#kind.value);
    setText(byId('kind-note', HTMLElement), chosen?.meaning ?? '');
    const idle = this.#hasNoNetwork && chosen?.kind === 'gpode';
    const note =
      'Rank is the size of the neural ODE. This fit kept none, so rank had no effect on it.';
    setText(byId('rank-note', HTMLElement), idle ? note : '');
  }

  show({ phase, busy, status, fraction, losses, shown, fit }: Study): void {
    this.#fit = fit;
    this.#aligned.checked = fit.aligned;
    byId('alignment', HTMLElement).hidden =
      fit.aligned && !shown?.model.info.aligned.length && !(busy && this.#hadWarp);
    if (!busy) this.#hadWarp = !fit.aligned || !!shown?.model.info.aligned.length;
    this.#grow.disabled = busy || fit.grown >= mostGrown;
    setText(byId('grow-note', HTMLElement), shown?.runs?.note ?? '');
    this.#hasNoNetwork = !busy && shown?.model.info.rank === 0;
    this.#explain();
    this.#form.dataset.phase = phase;
    this.#cancel.hidden = !busy;
    byId('progress', HTMLProgressElement).value = fraction;
    setText(byId('training-status', HTMLElement), status);
    const x = losses.map((progress) => progress.iteration);
    this.#chart.show({
      x: { fallback: [0, 100] },
      y: { title: 'loss', fallback: [0, 1] },
      series: [{ mark: 'line', x, y: losses.map((progress) => progress.loss) }],
    });
  }
}
