import type { VNode } from 'preact';

import { Chart } from '../../ui/chart-view.js';
import type { ChartSpec } from '../../ui/chart.js';
import { formatDuration, formatPercent, type Range } from '../../ui/numbers.js';
import type { Score } from './scores.js';
import { isScored, type Request, type Sweep } from './sweep.js';

interface Props {
  sweep: Sweep;
  request: Request;
  channel: number;
  domain: Range;
  trained: number[];
}

/** Error and time against the mesh. They are dimmed until they are for the present inputs. */
export function SweepCharts({ sweep, request, channel, domain, trained }: Props): VNode {
  const all = sweep.solutions.value;
  const x = sweep.meshes;
  const column = (key: keyof Score): number[] =>
    x.map((mesh) => all.get(mesh)?.scores?.[channel][key] ?? NaN);
  const errors = column('error');
  const here = all.get(request.mesh)?.scores?.[channel].error ?? NaN;
  const frame: Omit<ChartSpec, 'y' | 'series'> = {
    x: { title: 'Mesh', log: true, domain, ticks: [...new Set([...trained, ...domain])] },
    rules: trained,
    cursor: request.mesh,
    region: { from: trained.at(-1) ?? domain[1], to: domain[1], label: 'beyond' },
  };
  const isStale = x.some((mesh) => all.has(mesh) && !isScored(all.get(mesh), request));
  return (
    <div id="charts" class={isStale ? 'stale' : ''} aria-busy={sweep.isBusy(request)}>
      <section id="error-chart">
        <h2>Error at these inputs</h2>
        <Chart
          description="The surrogate's relative error against the mesh"
          spec={{
            ...frame,
            y: { log: true, format: formatPercent, fallback: [1e-3, 1e-1] },
            series: [
              { name: 'Surrogate', mark: 'line', x, y: errors },
              { mark: 'dots', x, y: errors.map((y, i) => (trained.includes(x[i]) ? y : NaN)) },
              { name: 'Its 95% band', mark: 'band', x, y: column('band') },
              {
                name: 'Better neighbour',
                mark: 'dashes',
                tone: 'muted',
                x,
                y: column('neighbourError'),
              },
              { name: 'This mesh', mark: 'dots', tone: 'second', x: [request.mesh], y: [here] },
            ],
          }}
        />
      </section>
      <section id="time-chart">
        <h2>Time for one field</h2>
        <Chart
          description="The solver's and the surrogate's time against the mesh"
          spec={{
            ...frame,
            y: { log: true, format: formatDuration, fallback: [0.1, 10] },
            series: [
              {
                name: 'Surrogate',
                mark: 'line',
                x,
                y: x.map((mesh) => all.get(mesh)?.surrogateMilliseconds ?? NaN),
              },
              {
                name: 'Solver',
                mark: 'line',
                tone: 'second',
                x,
                y: x.map((mesh) => all.get(mesh)?.milliseconds ?? NaN),
              },
            ],
          }}
        />
      </section>
    </div>
  );
}
