// The list of the visitor's files, each with its role.
import type { ComponentChildren, VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';

import { formatCount } from '../../ui/numbers.js';
import { Button } from '../button.js';
import { Check } from '../fit-form.js';
import { isBusy } from '../job.js';
import { Problem } from '../problem.js';
import { changeOwn } from '../state.js';
import { named } from './drops.js';
import { arrival, give, library, remove } from './library.js';
import { listStep, Runs } from './runs.js';
import type { OwnState, Roles } from './state.js';
import type { OwnStudy } from './study.js';

const roleTitles: Record<keyof Roles, string> = {
  train: 'Training runs',
  test: 'Test runs',
  shown: 'Model on show',
};
const roles = Object.keys(roleTitles) as (keyof Roles)[];

interface Props {
  own: OwnState;
  study: OwnStudy;
}

function setRole(own: OwnState, name: string, role: string): void {
  const next = Object.fromEntries(
    roles.map((key) => [key, key === role ? name : own[key] === name ? undefined : own[key]]),
  );
  changeOwn({ ...next, ...(next.train !== own.train && { held: [], training: false }) });
}

interface EntryProps {
  own: OwnState;
  name: string;
  offered: (keyof Roles)[];
  /** The role of a file that has none of those. */
  otherwise?: string;
  remark?: string | false | undefined;
  children?: ComponentChildren;
}

function Entry({
  own,
  name,
  offered,
  otherwise = 'Not used',
  remark,
  children,
}: EntryProps): VNode {
  return (
    <li data-file={name}>
      <div class="entry">
        <span>
          {name}
          {remark && <small class="remark">{remark}</small>}
        </span>
        <select
          aria-label={`The role of ${name}`}
          value={roles.find((role) => own[role] === name) ?? ''}
          onInput={({ currentTarget }) => setRole(own, name, currentTarget.value)}
        >
          {offered.map((role) => (
            <option value={role}>{roleTitles[role]}</option>
          ))}
          <option value="">{otherwise}</option>
        </select>
        <button
          class="remove"
          aria-label={`Remove ${name}`}
          title="Remove"
          onClick={() => {
            remove((other) => other === name);
            document.getElementById('choose-files')?.focus({ preventScroll: true });
          }}
        >
          ×
        </button>
      </div>
      {children}
    </li>
  );
}

function DatasetEntry({ own, study, name }: Props & { name: string }): VNode {
  const role = name === own.train ? 'train' : name === own.test ? 'test' : undefined;
  const runs = role && (role === 'train' ? study.trainRuns : study.testRuns);
  // A model may tell what the columns of its test set are.
  const use = role && (role === 'train' ? study.difference : study.testErrors);
  return (
    <Entry
      own={own}
      name={name}
      offered={['train', 'test']}
      remark={role && !runs && 'Not given yet'}
    >
      {isBusy(runs) && <small>Reading…</small>}
      {role && runs?.value && <Runs key={role} list={runs.value} own={own} role={role} />}
      <Problem of={[use ?? runs]} />
    </Entry>
  );
}

function Picker({
  id,
  folder,
  children,
}: {
  id: string;
  folder?: boolean;
  children: string;
}): VNode {
  const input = useRef<HTMLInputElement>(null);
  const take = (picker: HTMLInputElement): void => {
    const files = [...(picker.files ?? [])].map(named);
    // Emptied, so that choosing the same files again is a change too.
    picker.value = '';
    if (files.length > 0) give(Promise.resolve(files));
  };
  return (
    <>
      <Button id={`choose-${id}`} action={() => input.current?.click()}>
        {children}
      </Button>
      <input
        ref={input}
        id={`${id}-input`}
        type="file"
        hidden
        multiple
        {...{ webkitdirectory: folder }}
        onChange={({ currentTarget }) => take(currentTarget)}
      />
    </>
  );
}

export function FilesCard({ own, study }: Props): VNode {
  const { data, datasets, models } = library.value;
  const [count, setCount] = useState(0);
  const listed = (names: string[], ...chosen: (string | undefined)[]): string[] =>
    [...new Set([...names, ...chosen.filter((name) => name !== undefined)])].sort();
  const tables = listed(datasets, own.train, own.test);
  const results = data.filter(({ name }) => !tables.includes(name));
  const modelNames = listed(
    models.map(({ name }) => name),
    own.shown,
  );
  const isEmpty = tables.length + results.length + modelNames.length === 0;
  return (
    <section id="files" class="card" aria-busy={isBusy(arrival.value)}>
      <div class="row">
        <h2>Your files</h2>
        <Button id="clear" action={!isEmpty && (() => remove(() => true))}>
          Remove all
        </Button>
      </div>
      <div class="row pickers">
        <Picker id="folder" folder>
          Add a folder
        </Picker>
        <Picker id="files">Add files</Picker>
      </div>
      <Problem of={[arrival.value]} />
      <ul>
        {tables.map((name) => (
          <DatasetEntry key={name} own={own} study={study} name={name} />
        ))}
        {modelNames.map((name) => {
          const file = models.find((other) => other.name === name);
          const remark = file ? file.unsaved && 'Trained here, not downloaded' : 'Not given yet';
          return <Entry key={name} own={own} name={name} offered={['shown']} remark={remark} />;
        })}
      </ul>
      {results.length > 0 && (
        <details
          id="results"
          onToggle={({ currentTarget }) => setCount(currentTarget.open ? listStep : 0)}
        >
          <summary>
            {formatCount(results.length, 'other file')}, read where a table names them
          </summary>
          <ul>
            {results.slice(0, count).map(({ name }) => (
              <Entry
                key={name}
                own={own}
                name={name}
                offered={['train', 'test']}
                otherwise="Results"
              />
            ))}
          </ul>
          {count > 0 && count < results.length && (
            <button onClick={() => setCount(count + listStep)}>Show more</button>
          )}
        </details>
      )}
      <Check
        id="drop-nonfinite"
        checked={own.dropNonfinite}
        onChange={(dropNonfinite) => changeOwn({ dropNonfinite })}
      >
        Leave out runs that hold NaN or Inf
      </Check>
    </section>
  );
}
