import type { Task } from 'ifc-surrogate/simulators';

import { poseText, readPose, restPose } from '../../plot/pose.js';
import { fitEntries, readFit, type FitSettings } from '../fit.js';
import { entriesOf, isWhole, numberOf, type Entries, type LinkReader } from '../link.js';
import { presets } from './presets.js';

export const mostRuns = 400;
export const mostRounds = 10;
export const mostSuggested = 24;

/** The runs that one press of the suggestion button added. */
export interface Round {
  /** The mesh whose error they were to lower, and the share of it that they were to leave. */
  aim: number;
  left: number;
  runs: { mesh: number; x: number[] }[];
}

/** What decides the model. */
export interface Recipe {
  /** Of the first design, at each of the task's meshes. */
  runs: number[];
  added: Round[];
  fit: FitSettings;
}

export interface TaskState extends Recipe {
  inputs: number[];
  mesh: number;
  channel: number;
  view: 'mean' | 'std';
  camera: string;
  playing: boolean;
  /** Set once the only fit has been cancelled. */
  stopped: boolean;
  validating: boolean;
}

const numbersOf = (text: string): number[] => text.split(',').map(numberOf);

function areInputs(values: number[], { inputs }: Task): boolean {
  return (
    values.length === inputs.length &&
    inputs.every(({ low, high }, i) => values[i] >= low && values[i] <= high)
  );
}

function parseRound(text: string, task: Task): Round | undefined {
  const [[aim, left], ...rows] = text.split(';').map(numbersOf);
  const runs = rows.map(([mesh, ...x]) => ({ mesh, x }));
  const isRun = ({ mesh, x }: Round['runs'][0]): boolean =>
    task.meshes.includes(mesh) && areInputs(x, task);
  const isValid = task.meshes.includes(aim) && left >= 0 && isWhole(runs.length, 1, mostSuggested);
  return isValid && runs.every(isRun) ? { aim, left, runs } : undefined;
}

function parseCamera(text: string): string | undefined {
  try {
    return poseText(readPose(text));
  } catch {
    return undefined;
  }
}

/** Off-centre and unequal, since equal inputs give symmetric, dull fields. */
function usualInputs({ inputs }: Task): number[] {
  return inputs.map(({ low, high }, i) =>
    Number((low + [0.7, 0.25, 0.45, 0.8, 0.6][i % 5] * (high - low)).toPrecision(3)),
  );
}

export function readTask(link: LinkReader, task: Task): TaskState {
  const { meshes } = task;
  const [second, finest] = meshes.slice(-2);
  const { reach, opening } = presets[task.name];
  const ranges = task.inputs.map(({ low, high }) => `${low} to ${high}`).join(', ');
  const list = (name: string, wanted: string, holds: (values: number[]) => boolean) =>
    link.one(name, wanted, (text) => [numbersOf(text)].find(holds));
  const areRuns = (runs: number[]): boolean =>
    runs.length === meshes.length &&
    runs.some(Boolean) &&
    runs.every((n) => isWhole(n, 0, mostRuns));
  let rounds = 0;
  return {
    inputs:
      list('inputs', `numbers from ${ranges}`, (x) => areInputs(x, task)) ?? usualInputs(task),
    mesh: link.whole('mesh', meshes[0], reach) ?? opening ?? Math.round((second + finest) / 2),
    channel: link.whole('channel', 0, Math.max(0, task.channels.length - 1)) ?? 0,
    view: link.word('view', ['mean', 'std']) ?? 'mean',
    camera: link.one('camera', 'five numbers', parseCamera) ?? poseText(restPose),
    playing: link.flag('play'),
    runs:
      list('runs', `${meshes.length} counts up to ${mostRuns}, not all 0`, areRuns) ?? task.runs,
    added: link.all('added', `one of at most ${mostRounds} lists of this task's runs`, (text) =>
      ++rounds <= mostRounds ? parseRound(text, task) : undefined,
    ),
    fit: readFit(link),
    stopped: link.flag('stopped'),
    validating: link.flag('validate'),
  };
}

export function taskEntries(own: TaskState): Entries {
  const added = own.added.map(({ aim, left, runs }) =>
    [[aim, left], ...runs.map(({ mesh, x }) => [mesh, ...x])].join(';'),
  );
  return [
    ...entriesOf({
      inputs: own.inputs.join(),
      mesh: own.mesh,
      channel: own.channel || undefined,
      view: own.view,
      camera: own.camera !== poseText(restPose) && own.camera,
      play: own.playing,
      runs: own.runs.join(),
    }),
    ...fitEntries(own.fit),
    ...entriesOf({ stopped: own.stopped, validate: own.validating, added }),
  ];
}
