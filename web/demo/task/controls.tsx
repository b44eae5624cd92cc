// The controls that say what to predict.
import type { Model } from 'ifc-surrogate';
import type { Task } from 'ifc-surrogate/simulators';
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';

import { heading, views } from '../../ui/captions.js';
import { Choice } from '../../ui/choice.js';
import { formatCount, type Range } from '../../ui/numbers.js';
import { Slider } from '../../ui/slider.js';
import { wholeFrom } from '../fit-form.js';
import { changeTask } from '../state.js';
import { captionOf } from './presets.js';
import type { TaskState } from './state.js';

const playPause = 140;

interface Props {
  task: Task;
  own: TaskState;
  model: Model | undefined;
}

export function Switches({ task, own }: Props): VNode {
  return (
    <div id="switches" class="row">
      {task.channels.length > 1 && (
        <Choice
          name="Channel"
          options={task.channels.map((name, i) => [`${i}`, captionOf(task, name).title])}
          value={`${own.channel}`}
          onChoose={(index) => changeTask(task.name, { channel: Number(index) })}
        />
      )}
      <Choice
        name="The surrogate's panel"
        options={views}
        value={own.view}
        onChoose={(view) => changeTask(task.name, { view })}
      />
    </div>
  );
}

interface MeshProps extends Props {
  ends: Range;
  trained: number[];
  /** Playing waits for the solver. */
  solved: boolean;
}

export function MeshBar({
  task,
  own: { mesh, playing },
  model,
  ends,
  trained,
  solved,
}: MeshProps): VNode {
  useEffect(() => {
    if (!playing || !solved) return;
    const finer = Math.min(mesh + Math.max(1, Math.round(mesh / 24)), ends[1]);
    const advance = (): void =>
      changeTask(task.name, { mesh: mesh === ends[1] ? ends[0] : finer }, 'joined');
    const timer = setTimeout(advance, playPause);
    return () => clearTimeout(timer);
  }, [playing, solved, mesh]);

  const runs = model?.info.levels.find((level) => level.label === mesh)?.runs;
  const beyond = mesh < trained[0] || mesh > trained[trained.length - 1];
  const unseen = beyond ? 'Beyond the trained meshes' : 'Never trained on this mesh';
  return (
    <div class="mesh">
      <button
        id="play"
        aria-label="Sweep through the meshes"
        aria-pressed={playing}
        onClick={() => changeTask(task.name, { playing: !playing })}
      />
      <div id="mesh">
        <Slider
          name="Mesh"
          ends={ends}
          log
          integer
          marks={trained}
          value={mesh}
          flagged={beyond}
          refuse={wholeFrom(...ends)}
          onInput={(value, done) =>
            changeTask(task.name, { mesh: value, playing: false }, done ? 'step' : 'moving')
          }
        />
      </div>
      <p id="mesh-note" class={runs ? '' : beyond ? 'beyond' : 'unseen'}>
        {model && (runs ? `Trained on ${formatCount(runs, 'run')} here` : unseen)}
      </p>
    </div>
  );
}

export function InputsCard({ task, own: { inputs }, model }: Props): VNode {
  const untrained = model?.explain(
    model.predict(inputs, { shape: [2, 2] }).extrapolation,
    inputs,
  ).untrained;
  const shuffle = (): void =>
    changeTask(task.name, {
      inputs: task.inputs.map(({ low, high }) =>
        Number((low + Math.random() * (high - low)).toPrecision(3)),
      ),
    });
  return (
    <section id="inputs-card" class="card">
      <div class="row">
        <h2>Inputs</h2>
        <small id="inputs-note">{untrained?.includes(true) && 'Outside the runs'}</small>
        <button id="shuffle" onClick={shuffle}>
          Shuffle
        </button>
      </div>
      <div id="inputs">
        {task.inputs.map(({ name, low, high }, i) => (
          <Slider
            name={heading(captionOf(task, name))}
            ends={[low, high]}
            value={inputs[i]}
            flagged={untrained?.[i]}
            refuse={(value) =>
              value >= low && value <= high
                ? undefined
                : `The solver here takes numbers from ${low} to ${high}.`
            }
            onInput={(value, done) =>
              changeTask(task.name, { inputs: inputs.with(i, value) }, done ? 'step' : 'moving')
            }
          />
        ))}
      </div>
    </section>
  );
}
