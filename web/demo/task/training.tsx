import type { Task } from 'ifc-surrogate/simulators';
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';

import { NumberBox } from '../../ui/number-box.js';
import { formatCount, formatDuration, formatPercent } from '../../ui/numbers.js';
import { Button } from '../button.js';
import { FitForm, FitProgress, LossChart, trainingStatus, wholeFrom } from '../fit-form.js';
import { isBusy } from '../job.js';
import { Problem } from '../problem.js';
import { changeTask } from '../state.js';
import { mostRounds, mostRuns, type Recipe, type Round, type TaskState } from './state.js';
import { gainOf, suggestion, trialRuns, type Study } from './study.js';

interface Props {
  task: Task;
  own: TaskState;
  /** Undefined while it is stopped. */
  study: Study | undefined;
}

/** For each task, what Cancel goes back to. */
const lastFinished = new Map<Task, Recipe>();

export function statusOf(study: Study | undefined): { status: string; fraction: number } {
  if (!study) return { status: 'Cancelled before the fit had ended', fraction: 0 };
  const { runs, fit } = study;
  if (runs.error || fit?.error) return { status: 'Failed', fraction: 0 };
  if (!fit) return { status: 'Simulating the runs…', fraction: runs.news ?? 0 };
  if (!fit.value) return trainingStatus(fit.news);
  const iterations = formatCount(fit.value.model.info.training.iterations, 'iteration');
  return {
    status: `Trained in ${formatDuration(fit.value.milliseconds)}, ${iterations}`,
    fraction: 1,
  };
}

const countAt = (mesh: number, rounds: Round[]): number =>
  rounds.flatMap((round) => round.runs).filter((run) => run.mesh === mesh).length;

function RunCounts({ task, own: { runs, added } }: Props): VNode {
  return (
    <fieldset>
      <legend>Runs at each mesh</legend>
      <div id="runs" class="fields">
        {task.meshes.map((mesh, level) => (
          <label>
            {mesh} × {mesh}
            <NumberBox
              text={`${runs[level]}`}
              refuse={(count) =>
                runs.with(level, count).some(Boolean)
                  ? wholeFrom(0, mostRuns)(count)
                  : 'Some mesh needs a few runs.'
              }
              onEnter={(count) =>
                changeTask(task.name, { runs: runs.with(level, count), stopped: false })
              }
            />
            {countAt(mesh, added) > 0 && <span class="added">+ {countAt(mesh, added)} added</span>}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

function Gain({ task, own, round }: { task: Task; own: TaskState; round: Round }): VNode {
  const { errors, work } = gainOf(task, own, round.aim);
  const [before, after] = errors;
  const counts = task.meshes.flatMap((mesh) =>
    countAt(mesh, [round]) > 0 ? `${countAt(mesh, [round])} at mesh ${mesh}` : [],
  );
  return (
    <div id="gain" role="status" aria-busy={work.some(isBusy)}>
      <span>Error at mesh {round.aim}</span>
      <strong>
        {errors.length < 2 ? 'measuring…' : `${formatPercent(before)} → ${formatPercent(after)}`}
      </strong>
      <small>
        Before and after adding {counts.join(', ')}, on {trialRuns} new inputs. When they were
        chosen, they were expected to leave {formatPercent(round.left)} of it.
      </small>
      <Problem of={work} />
    </div>
  );
}

export function TrainingCard(props: Props): VNode {
  const { task, own, study } = props;
  const { runs, added, fit } = own;
  const model = study?.fit?.value?.model;
  const [asked, setAsked] = useState<unknown>();
  const choosing =
    model && asked === model && study.runs.value && suggestion(null, task, study.runs.value, model);
  useEffect(() => {
    if (model) lastFinished.set(task, { runs, added, fit });
    return () => setAsked(undefined);
  }, [model]);
  useLayoutEffect(() => {
    if (choosing && choosing.value)
      changeTask(task.name, {
        added: [...added, choosing.value],
        mesh: choosing.value.aim,
        playing: false,
      });
  }, [choosing]);

  const busy = isBusy(study?.fit ?? study?.runs) || isBusy(choosing);
  const cancel = (): void =>
    choosing
      ? setAsked(undefined)
      : changeTask(task.name, lastFinished.get(task) ?? { stopped: true });
  const start = (): void =>
    study ? (study.fit ?? study.runs).retry() : changeTask(task.name, { stopped: false });
  const phase = busy ? 'busy' : model ? 'done' : study ? 'failed' : 'stopped';
  const round = added.at(-1);
  return (
    <section id="training" class="card" data-phase={phase} aria-busy={busy}>
      <div class="row">
        <h2>Training</h2>
        <Button id="train" primary={!busy} action={busy ? cancel : !model && start}>
          {busy ? 'Cancel' : model ? 'Trained' : 'Train'}
        </Button>
      </div>
      <FitProgress
        {...(isBusy(choosing)
          ? { status: 'Choosing the next runs…', fraction: 0 }
          : statusOf(study))}
      />
      <RunCounts {...props} />
      <div class="row">
        <Button
          id="grow"
          action={!busy && model && added.length < mostRounds && (() => setAsked(model))}
        >
          Add suggested runs
        </Button>
        <Button
          id="shrink"
          action={round && (() => changeTask(task.name, { added: added.slice(0, -1) }))}
        >
          Undo
        </Button>
      </div>
      <Problem of={[choosing]} />
      {round && study && <Gain task={task} own={own} round={round} />}
      <FitForm
        fit={fit}
        hasNoNetwork={model?.info.rank === 0}
        onChange={(chosen) => changeTask(task.name, { fit: chosen, stopped: false })}
      />
      <LossChart losses={(study?.fit?.value ?? study?.fit?.news)?.losses} />
    </section>
  );
}
