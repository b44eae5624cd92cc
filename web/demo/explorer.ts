import { range } from 'd3-array';
import type { Model } from 'ifc-surrogate';
import type { Task } from 'ifc-surrogate/simulators';

import { Choice } from '../ui/choice.js';
import { byId, fill, setText } from '../ui/dom.js';
import { formatCount, type Range } from '../ui/numbers.js';
import { Slider } from '../ui/slider.js';
import { SweepCharts } from './charts.js';
import type { View } from './link.js';
import { Panels } from './panels.js';
import { presets, type Preset } from './presets.js';
import { Sweep } from './sweep.js';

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

function within([low, high]: Range, whole = false): (value: number) => string | undefined {
  const usable = (value: number): boolean =>
    value >= low && value <= high && (!whole || Number.isInteger(value));
  const reason = `The solver here takes ${whole ? 'whole ' : ''}numbers from ${low} to ${high}.`;
  return (value) => (usable(value) ? undefined : reason);
}

interface Open {
  task: Task;
  view: View;
  ends: Range;
  sweep: Sweep;
  inputs: Slider[];
  mesh: Slider;
  model?: Model;
}

/** A built-in task's stage: its inputs, its mesh, and the comparison with the solver. */
export class Explorer {
  readonly #panels = new Panels();
  readonly #charts = new SweepCharts();
  readonly #play = byId('play', HTMLButtonElement);
  readonly #onChange: () => void;
  readonly #onProblem: (error: unknown, retry: () => void) => void;
  #open: Open | undefined;
  #player: ReturnType<typeof setInterval> | undefined;
  #drawPending = false;

  /** `onProblem` is told of each failure of the solver, and given undefined when it works. */
  constructor(onChange: () => void, onProblem: (error: unknown, retry: () => void) => void) {
    this.#onChange = onChange;
    this.#onProblem = onProblem;
    this.#play.addEventListener('click', () => {
      this.#setPlaying(this.#player === undefined);
      this.#change({});
    });
    byId('shuffle', HTMLButtonElement).addEventListener('click', () => {
      const inputs = this.#open?.task.inputs.map(({ low, high }) =>
        Number((low + Math.random() * (high - low)).toPrecision(3)),
      );
      this.#change({ inputs });
    });
  }

  /** Shows `task`, and from then on keeps `view` up to date. */
  open(task: Task, view: View): void {
    this.close();
    const preset = presets[task.name];
    const ends: Range = [task.meshes[0], preset.reach];
    const inputs = task.inputs.map(
      ({ name, low, high }, i) =>
        new Slider({
          name: name.replaceAll('_', ' '),
          ends: [low, high],
          refuse: within([low, high]),
          onInput: (value) =>
            this.#change(value === view.inputs[i] ? {} : { inputs: view.inputs.with(i, value) }),
        }),
    );
    const mesh = new Slider({
      name: 'Mesh',
      ends,
      log: true,
      integer: true,
      marks: task.meshes,
      refuse: within(ends, true),
      onInput: (value) => {
        this.#setPlaying(false);
        this.#change({ mesh: value });
      },
    });
    const channel = new Choice(
      'Channel',
      task.channels.map((name, i) => [String(i), name]),
      (index) => this.#change({ channel: Number(index) }),
    );
    const shown = new Choice(
      "The surrogate's panel",
      [
        ['mean', 'Prediction'],
        ['std', 'Std. deviation'],
      ],
      (value) => this.#change({ view: value }),
    );
    channel.select(String(view.channel));
    shown.select(view.view);
    fill(byId('inputs', HTMLElement), ...inputs.map((slider) => slider.root));
    fill(byId('mesh', HTMLElement), mesh.root);
    fill(byId('switches', HTMLElement), task.channels.length > 1 && channel.root, shown.root);
    setText(byId('blurb', HTMLElement), preset.blurb);
    setText(
      byId('remark', HTMLElement),
      preset.stride ? `The curves join multiples of ${preset.stride}. ${preset.offStride}` : '',
    );

    const sweep = new Sweep(task, meshesToSweep(task.meshes, preset), (problem) => {
      this.#onProblem(problem, () => this.#change({}));
      this.#drawSoon();
    });
    this.#open = { task, view, ends, sweep, inputs, mesh };
    this.#change({});
  }

  close(): void {
    this.#setPlaying(false);
    this.#open?.sweep.stop();
    this.#open = undefined;
    this.#panels.clear();
  }

  setModel(model: Model | undefined): void {
    if (!this.#open || model === this.#open.model) return;
    this.#open.model = model;
    this.#change({});
  }

  #change(changes: Partial<View>): void {
    if (!this.#open) return;
    const { view, sweep, model } = this.#open;
    Object.assign(view, changes);
    sweep.request(view.inputs, view.mesh, model);
    this.#drawSoon();
    this.#onChange();
  }

  #setPlaying(playing: boolean): void {
    clearInterval(this.#player);
    this.#play.ariaPressed = String(playing);
    const advance = (): void => {
      if (!this.#open) return;
      const { view, ends, sweep } = this.#open;
      if (sweep.solutions.get(view.mesh)?.inputs !== view.inputs) return;
      const next = Math.min(view.mesh + Math.max(1, Math.round(view.mesh / 24)), ends[1]);
      this.#change({ mesh: view.mesh === ends[1] ? ends[0] : next });
    };
    this.#player = playing ? setInterval(advance, 140) : undefined;
  }

  #drawSoon(): void {
    if (this.#drawPending) return;
    this.#drawPending = true;
    requestAnimationFrame(() => {
      this.#drawPending = false;
      if (this.#open) this.#draw(this.#open);
    });
  }

  #draw({ task, view, ends, sweep, inputs, mesh, model }: Open): void {
    const levels = model?.info.levels ?? [];
    const trained = model ? levels.map((level) => level.label) : task.meshes;
    const runs = levels.find((level) => level.label === view.mesh)?.runs;
    const beyond = view.mesh < trained[0] || view.mesh > trained[trained.length - 1];
    const outside = (model?.info.inputs ?? []).map(
      ({ low, high }, i) => view.inputs[i] < low || view.inputs[i] > high,
    );
    inputs.forEach((slider, i) =>
      Object.assign(slider, { value: view.inputs[i], flagged: !!outside[i] }),
    );
    Object.assign(mesh, { value: view.mesh, flagged: beyond, marks: trained });
    setText(
      byId('inputs-note', HTMLElement),
      outside.includes(true) ? 'Outside the trained range' : '',
    );

    const note = byId('mesh-note', HTMLElement);
    const unseen = beyond ? 'Beyond the trained meshes' : 'Never trained on this mesh';
    note.className = runs ? '' : beyond ? 'beyond' : 'unseen';
    setText(note, !model ? '' : runs ? `Trained on ${formatCount(runs, 'run')} here` : unseen);
    this.#panels.show(task, view, model, sweep);
    this.#charts.show(sweep, ends, trained, view, presets[task.name].stride);
  }
}
