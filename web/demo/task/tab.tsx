import { range } from 'd3-array';
import type { Task } from 'ifc-surrogate/simulators';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

import type { Range } from '../../ui/numbers.js';
import { ModelCard, TrustCard } from '../model-cards.js';
import { Problem } from '../problem.js';
import { changeTask, state } from '../state.js';
import { SweepCharts } from './charts.js';
import { InputsCard, MeshBar, Switches } from './controls.js';
import { Panels } from './panels.js';
import { presets, type Preset } from './presets.js';
import { studyOf } from './study.js';
import { isScored, isSolved, Sweep, type Solution } from './sweep.js';
import { statusOf, TrainingCard } from './training.js';
import { verdictOf } from './verdict.js';

/** The trained meshes, and others spread evenly between and beyond them. */
function meshesToSweep(trained: number[], { reach, stride = 2 }: Preset): number[] {
  const stops = [...trained, reach];
  const between = trained
    .flatMap((from, level) =>
      range(4).map((step) => from * (stops[level + 1] / from) ** (step / 4)),
    )
    .map((mesh) => stride * Math.round(mesh / stride));
  return [...new Set([...stops, ...between])].sort((a, b) => a - b);
}

/** A built-in task: its model beside its solver. */
export function TaskTab({ task }: { task: Task }): VNode {
  const preset = presets[task.name];
  const own = state.value.tasks[task.name];
  const study = own.stopped ? undefined : studyOf(task, own);
  const finished = study?.fit?.value?.model;
  const model = finished ?? study?.fit?.news?.model;
  const request = { inputs: own.inputs, mesh: own.mesh, model };

  const [sweep] = useState(() => new Sweep(task, meshesToSweep(task.meshes, preset)));
  useLayoutEffect(() => () => sweep.stop(), []);
  useLayoutEffect(() => sweep.request(request), [own.inputs, own.mesh, model]);
  const latest = sweep.solutions.value.get(own.mesh);
  const shown = useRef<Solution>(undefined);
  if (latest || sweep.error.value) shown.current = latest;

  const ends: Range = [task.meshes[0], preset.reach];
  const trained = model?.info.levels.map((level) => level.label) ?? task.meshes;
  const props = { task, own, model };
  return (
    <>
      <Problem of={[study?.runs, study?.fit, { error: sweep.error.value, retry: sweep.retry }]} />
      <div class="desk">
        <section id="stage" class="card">
          <p class="blurb">{preset.blurb}</p>
          <Switches {...props} />
          <Panels
            task={task}
            own={own}
            request={request}
            solution={shown.current}
            status={statusOf(study).status}
          />
          <p id="verdict" class={isScored(latest, request) ? '' : 'stale'}>
            {shown.current && verdictOf(shown.current, own.channel, preset)}
          </p>
          <MeshBar {...props} ends={ends} trained={trained} solved={isSolved(latest, request)} />
          <SweepCharts
            sweep={sweep}
            request={request}
            channel={own.channel}
            domain={ends}
            trained={trained}
          />
        </section>
        <div class="stack side">
          <InputsCard {...props} />
          <TrainingCard task={task} own={own} study={study} />
        </div>
      </div>
      {finished && study.runs.value && (
        <>
          <ModelCard model={finished} name={task.name} />
          <TrustCard
            model={finished}
            runs={study.runs.value}
            wanted={own.validating}
            onWanted={(validating) => changeTask(task.name, { validating })}
          />
        </>
      )}
    </>
  );
}
