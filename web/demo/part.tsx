import { load } from 'ifc-surrogate';
import type { Mark } from 'ifc-surrogate/element';
import type { VNode } from 'preact';

import { formatNumber } from '../ui/numbers.js';
import { isBusy, jobs } from './job.js';
import { LoadError, Problem } from './problem.js';
import { change, state } from './state.js';

/** In millimetres, as examples/lug has them. */
const [length, halfWidth, wallRim] = [80, 15, 4];

const loading = jobs(({ signal }, url: string) =>
  load(url, { signal }).catch((cause: unknown) => {
    throw new LoadError(url, { cause });
  }),
);

function marksOf(inputs: Record<string, number | string>): Mark[] {
  const thickness = Number(inputs.thickness);
  const [side, top] = [halfWidth + wallRim, thickness + wallRim];
  const force = (title: string, newtons: number, along: number[]): Mark => ({
    text: `${title} ${formatNumber(Math.abs(newtons))} N`,
    at: [length, 0, thickness],
    along: along.map((part) => (newtons < 0 ? -part : part)),
  });
  const outline = [
    [0, -side, -wallRim],
    [0, side, -wallRim],
    [0, side, top],
    [0, -side, top],
  ];
  return [
    { text: 'Clamped', at: [0, 0, top], outline },
    force('Pull', Number(inputs.pull), [1, 0, 0]),
    force('Lift', Number(inputs.lift), [0, 1, 0]),
  ];
}

export function PartTab(): VNode {
  const job = loading('lug.safetensors');
  return (
    <section id="part" class="card" aria-busy={isBusy(job)}>
      <h2 class="blurb">
        A steel bar with a hole. From 59 runs of gmsh and CalculiX, the model predicts its shape and
        its stress. Drag it, or press W, A, S or D, to turn it.
      </h2>
      <Problem of={[job]} />
      <ifc-field
        id="part-field"
        alt="Stress in a bar with a hole"
        placeholder={job.error ? 'No model' : 'Loading the model…'}
        model={job.value}
        channel="stress_xx"
        quantities="peak_axial_stress = max(stress_xx); largest_displacement = max(U_magnitude)"
        colormap="turbo"
        choices={state.value.part}
        onChange={({ currentTarget }) => change({ part: currentTarget.choices })}
        marks={marksOf}
      />
    </section>
  );
}
