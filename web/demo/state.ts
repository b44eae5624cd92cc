// All that the page shows follows from this one state, and from the visitor's files.
import { signal } from '@preact/signals';
import type { Choices } from 'ifc-surrogate/element';
import type { Task } from 'ifc-surrogate/simulators';

import { Address, hashOf, linkEntries } from '../ui/address.js';
import { entriesOf, LinkReader, type Entries } from './link.js';
import { ownEntries, readOwn, type OwnState } from './own/state.js';
import { readTask, taskEntries, type TaskState } from './task/state.js';

/** The link holds the tab on show. The others keep their settings until they are opened again. */
export interface State {
  tab: string;
  tasks: Record<string, TaskState>;
  part: Choices;
  own: OwnState;
  /** What the link held that cannot be used. */
  faults: string[];
}

const noLink = (): LinkReader => new LinkReader(new URLSearchParams());

export const state = signal<State>({
  tab: '',
  tasks: {},
  part: {},
  own: readOwn(noLink()),
  faults: [],
});

let tasks: readonly Task[] = [];

function visit(entries: URLSearchParams): void {
  if (tasks.length === 0) return;
  const link = new LinkReader(entries);
  const tab = link.word('task', [...tasks.map(({ name }) => name), 'part', 'own']) ?? tasks[0].name;
  const task = tasks.find(({ name }) => name === tab);
  const next = { ...state.value, tab };
  if (task) next.tasks = { ...next.tasks, [tab]: readTask(link, task) };
  else if (tab === 'part') next.part = link.rest();
  else next.own = readOwn(link);
  state.value = { ...next, faults: link.faults() };
}

const address = new Address(visit);

/** Opens the page at its link. */
export function begin(known: readonly Task[]): void {
  tasks = known;
  const usual = Object.fromEntries(tasks.map((task) => [task.name, readTask(noLink(), task)]));
  state.value = { ...state.value, tasks: usual };
  visit(linkEntries());
}

function entriesOfTab({ tab, tasks, part, own }: State): Entries {
  return tab === 'part'
    ? entriesOf(part)
    : tab === 'own'
      ? ownEntries(own)
      : taskEntries(tasks[tab]);
}

/**
 * Back undoes a `step`. While a control is `moving` the link waits, and a change that the page
 * makes by itself is `joined` to the last step.
 */
export type Manner = 'step' | 'moving' | 'joined';

export function change(changes: Partial<State>, manner: Manner = 'step'): void {
  const next = { ...state.peek(), ...changes, faults: [] };
  if (manner !== 'moving')
    address.write(hashOf([['task', next.tab], ...entriesOfTab(next)]), manner === 'step');
  state.value = next;
}

export function changeTask(name: string, changes: Partial<TaskState>, manner?: Manner): void {
  const { tasks } = state.peek();
  change({ tasks: { ...tasks, [name]: { ...tasks[name], ...changes } } }, manner);
}

export function changeOwn(changes: Partial<OwnState>, manner?: Manner): void {
  change({ own: { ...state.peek().own, ...changes } }, manner);
}
