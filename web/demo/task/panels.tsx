// The solver, the surrogate, its error, and the error of the better trained mesh beside this one.
import type { IfcFieldElement, IfcPlotElement, Picture } from 'ifc-surrogate/element';
import type { Task } from 'ifc-surrogate/simulators';
import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';

import { heading } from '../../ui/captions.js';
import { formatDuration, formatPercent, rangeOf } from '../../ui/numbers.js';
import { changeTask } from '../state.js';
import { captionOf, presets } from './presets.js';
import { ofChannel, predicted, reaches } from './scores.js';
import type { TaskState } from './state.js';
import { isScored, isSolved, type Request, type Solution } from './sweep.js';

function lookOf(task: Task, channel: number): Omit<Picture, 'values'> {
  const { title, unit } = captionOf(task, task.channels.at(channel) ?? 'value');
  const axes = task.axes.map((axis) => heading(captionOf(task, axis)));
  return { name: title, unit, axes, centering: task.centering, ...presets[task.name].look };
}

/** The solver's field, and the two errors if there is a model. */
function picturesOf(task: Task, solution: Solution, channel: number): Picture[] {
  const { mesh, model, scores } = solution;
  const truth = ofChannel(solution.values, channel, mesh);
  const solved = { ...lookOf(task, channel), shape: [mesh, mesh], values: truth };
  if (!model || !scores) return [solved];
  const errors = [mesh, scores[channel].neighbour].map((label) =>
    ofChannel(predicted(model, solution, label).values, channel, mesh).map(
      (value, i) => value - truth[i],
    ),
  );
  // One scale for both, so that the paler is the better.
  const max = Math.max(...errors.flatMap((values) => rangeOf(values).map(Math.abs)));
  const look = { ...solved, name: 'Error', colormap: 'diverging', min: -max, max } as const;
  return [solved, ...errors.map((values) => ({ ...look, values }))];
}

function Panel(props: {
  title: string;
  id: string;
  figure: string;
  stale: boolean;
  children: ComponentChildren;
}): VNode {
  return (
    <figure class={props.stale ? 'stale' : ''}>
      <figcaption>
        <h2>{props.title}</h2>
        <span id={props.id}>{props.figure}</span>
      </figcaption>
      {props.children}
    </figure>
  );
}

interface Props {
  task: Task;
  own: TaskState;
  request: Request;
  /** The one for the request; or, while that is under way, the last. */
  solution: Solution | undefined;
  /** Stands for a model that is not there. */
  status: string;
}

/** The surrogate answers at once; the solver's panels wait, dimmed, for the sweep. */
export function Panels({ task, own, request, solution, status }: Props): VNode {
  const { mesh, inputs, channel, camera } = own;
  const pictures = useMemo(
    () => (solution ? picturesOf(task, solution, channel) : []),
    [solution?.values, solution?.scores, channel],
  );
  const solved = solution?.mesh === mesh && isSolved(solution, request);
  const scored = solved && isScored(solution, request);
  const score = scored ? solution.scores?.[channel] : undefined;
  const model = request.model && reaches(request.model, mesh) ? request.model : undefined;
  const look = lookOf(task, channel);
  const [min = look.min, max = look.max] =
    solved && look.min === undefined ? rangeOf(pictures[0].values) : [];
  const time = (milliseconds = NaN): string =>
    milliseconds > 0 ? formatDuration(milliseconds) : '';
  const percent = (error?: number): string =>
    error === undefined ? '' : `${formatPercent(error)} error`;
  const steer = ({ target }: Event): void =>
    changeTask(task.name, { camera: (target as IfcFieldElement | IfcPlotElement).camera });
  return (
    <div class="panels" onChange={steer}>
      <Panel
        title="Solver"
        id="solver-time"
        figure={solved ? time(solution.milliseconds) : 'solving…'}
        stale={!solved}
      >
        <ifc-plot id="solver" alt="The real solver's field" picture={pictures[0]} camera={camera} />
      </Panel>
      <Panel
        title={
          model?.info.training.stopReason === 'running' ? 'Surrogate, unfinished' : 'Surrogate'
        }
        id="surrogate-time"
        figure={scored ? time(solution.surrogateMilliseconds) : ''}
        stale={false}
      >
        <ifc-field
          id="surrogate"
          alt="The surrogate's field"
          hideControls
          placeholder={request.model ? 'Not at this mesh' : status}
          {...{ model, inputs, mesh, min, max, camera }}
          shape={`${mesh}x${mesh}`}
          channel={`${channel}`}
          view={own.view}
          axes={look.axes?.join()}
          extent={look.extent?.map((range) => range.join(' ')).join()}
          colormap={look.colormap}
          transpose={look.transpose}
        />
      </Panel>
      <Panel title="Surrogate" id="error" figure={percent(score?.error)} stale={!scored}>
        <ifc-plot
          id="difference"
          alt="The surrogate minus the solver"
          picture={pictures[1]}
          camera={camera}
        />
      </Panel>
      <Panel
        title={score ? `Trained mesh ${score.neighbour}` : 'Trained mesh'}
        id="neighbour-error"
        figure={percent(score?.neighbourError)}
        stale={!scored}
      >
        <ifc-plot
          id="neighbour"
          alt="The better of the trained meshes on either side, minus the solver"
          picture={pictures[2]}
          camera={camera}
        />
      </Panel>
    </div>
  );
}
