import { Chart, type ChartSpec } from '../ui/chart.js';
import { byId } from '../ui/dom.js';
import { formatDuration, formatPercent, type Range } from '../ui/numbers.js';
import type { View } from './link.js';
import type { Score, Sweep } from './sweep.js';

/** Error and time against the mesh. */
export class SweepCharts {
  readonly #root = byId('charts', HTMLElement);
  readonly #errors = new Chart(
    byId('error-chart', HTMLElement),
    "The surrogate's relative error against the mesh",
  );
  readonly #times = new Chart(
    byId('time-chart', HTMLElement),
    "The solver's and the surrogate's time against the mesh",
  );

  /** The curves join the multiples of `stride`. */
  show(sweep: Sweep, domain: Range, trained: number[], { mesh, channel }: View, stride = 1): void {
    const solutions = [...sweep.solutions.values()]
      .filter((solution) => solution.mesh % stride === 0)
      .sort((a, b) => a.mesh - b.mesh);
    const here = sweep.solutions.get(mesh)?.scores?.[channel].error ?? NaN;
    const x = solutions.map((solution) => solution.mesh);
    const column = (key: keyof Score): number[] =>
      solutions.map(({ scores }) => scores?.[channel][key] ?? NaN);
    const errors = column('error');
    const finest = trained.at(-1) ?? domain[1];
    const frame: Omit<ChartSpec, 'y' | 'series'> = {
      x: { title: 'mesh', log: true, domain, ticks: [...new Set([...trained, ...domain])] },
      rules: trained,
      cursor: mesh,
      region: { from: finest, to: domain[1], label: 'beyond' },
    };
    this.#root.ariaBusy = String(sweep.busy);
    this.#root.classList.toggle('stale', !sweep.current);
    this.#errors.show({
      ...frame,
      y: { log: true, format: formatPercent, fallback: [1e-3, 1e-1] },
      series: [
        { name: 'Surrogate', mark: 'line', x, y: errors },
        {
          name: 'Trained',
          mark: 'dots',
          x,
          y: errors.map((y, i) => (trained.includes(x[i]) ? y : NaN)),
        },
        { name: 'Its own 95% band', mark: 'band', x, y: column('band') },
        {
          name: 'Nearest trained mesh',
          mark: 'dashes',
          tone: 'muted',
          x,
          y: column('nearestError'),
        },
        { name: 'This mesh', mark: 'dots', tone: 'second', x: [mesh], y: [here] },
      ],
    });
    this.#times.show({
      ...frame,
      y: { log: true, format: formatDuration, fallback: [0.1, 10] },
      series: [
        {
          name: 'Surrogate',
          mark: 'line',
          x,
          y: x.map((at) => sweep.surrogateTimes.get(at)?.milliseconds ?? NaN),
        },
        {
          name: 'Solver',
          mark: 'line',
          tone: 'second',
          x,
          y: solutions.map((s) => s.milliseconds),
        },
      ],
    });
  }
}
