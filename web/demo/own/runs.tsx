import type { RunList } from 'ifc-surrogate/train';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { inputText } from '../../ui/captions.js';
import { formatCount } from '../../ui/numbers.js';
import { changeOwn } from '../state.js';
import type { OwnState } from './state.js';

/** A long list is shown so many at a time. */
export const listStep = 100;

function runText({ level, inputs, ranges }: RunList, label: number, x: readonly number[]): string {
  const values = x.map((value, i) => {
    const caption = inputs[i] ?? { name: '', title: `Input ${i + 1}`, unit: '' };
    return inputText(
      ranges.find(({ name }) => name === caption.name),
      caption,
      value,
      3,
    );
  });
  return [inputText(undefined, level, label), ...values].join(', ');
}

/** The runs of one dataset, each with its role. */
export function Runs({
  list,
  own,
  role,
}: {
  list: RunList;
  own: OwnState;
  role: 'train' | 'test';
}): VNode {
  const [count, setCount] = useState(0);
  const roleOf = (name: string): string =>
    own.unused.includes(name) ? 'unused' : own.held.includes(name) ? 'test' : role;
  const set = (name: string, chosen: string): void => {
    const among = (names: string[], belongs: boolean): string[] =>
      [...names.filter((other) => other !== name), ...(belongs ? [name] : [])].sort();
    changeOwn({
      held: among(own.held, chosen === 'test' && role === 'train'),
      unused: among(own.unused, chosen === 'unused'),
    });
  };
  const others = [
    ['test', 'held out as a test'],
    ['unused', 'not used'],
  ].flatMap(([other, words]) => {
    const { length } = list.runs.filter(({ name }) => other !== role && roleOf(name) === other);
    return length > 0 ? `${length} ${words}` : [];
  });
  return (
    <details
      class="runs"
      onToggle={({ currentTarget }) => setCount(currentTarget.open ? listStep : 0)}
    >
      <summary>{[formatCount(list.runs.length, 'run'), ...others].join(', ')}</summary>
      <ul>
        {list.runs.slice(0, count).map(({ name, label, x }) => (
          <li key={name} class="entry">
            <span>
              {name.slice(name.lastIndexOf('/') + 1)}
              <small>{runText(list, label, x)}</small>
            </span>
            <select
              aria-label={`The role of ${name}`}
              value={roleOf(name)}
              onInput={({ currentTarget }) => set(name, currentTarget.value)}
            >
              {role === 'train' && <option value="train">Training</option>}
              <option value="test">Test</option>
              <option value="unused">Not used</option>
            </select>
          </li>
        ))}
      </ul>
      {count > 0 && count < list.runs.length && (
        <button onClick={() => setCount(count + listStep)}>Show more</button>
      )}
    </details>
  );
}
