import { useComputed } from '@preact/signals';
import 'ifc-surrogate/element';
import { tasks, type Task } from 'ifc-surrogate/simulators';
import { render, type VNode } from 'preact';

import { Choice } from '../ui/choice.js';
import { adoptStyles } from '../ui/dom.js';
import { controlStyles, drawingStyles, themeStyles } from '../ui/styles.js';
import { jobs } from './job.js';
import { watchForDrops } from './own/drops.js';
import { give } from './own/library.js';
import { OwnTab } from './own/tab.js';
import { PartTab } from './part.js';
import { Problem } from './problem.js';
import { begin, change, state } from './state.js';
import { presets } from './task/presets.js';
import { TaskTab } from './task/tab.js';

const starting = jobs<null, [], Task[]>(async () => {
  const known = await tasks();
  const shown = Object.entries(presets).flatMap(([name, { study }]) =>
    known.filter((task) => task.name === name).map((task) => ({ ...task, ...study })),
  );
  begin(shown);
  watchForDrops(give);
  return shown;
});

function LinkFaults(): VNode | null {
  const { faults } = state.value;
  if (faults.length === 0) return null;
  return (
    <div id="link-faults" class="notes" role="alert">
      These parts of the link could not be used, so their usual settings are shown:
      {faults.map((fault) => (
        <div>{fault}.</div>
      ))}
    </div>
  );
}

function Page(): VNode {
  const job = starting(null);
  const tab = useComputed(() => state.value.tab).value;
  if (!job.value)
    return (
      <main aria-busy={!job.error}>
        {job.error ? <Problem of={[job]} /> : <p class="muted">Loading…</p>}
      </main>
    );
  const task = job.value.find(({ name }) => name === tab);
  const titles = job.value.map(({ name }) => [name, presets[name].title] as const);
  return (
    <>
      <nav id="tasks" aria-label="Task">
        <Choice
          name="Task"
          options={[...titles, ['part', '3D part'], ['own', 'Your data']]}
          value={tab}
          onChoose={(chosen) => change({ tab: chosen })}
        />
      </nav>
      <main class="stack">
        <LinkFaults />
        {task ? <TaskTab key={tab} task={task} /> : tab === 'part' ? <PartTab /> : <OwnTab />}
      </main>
    </>
  );
}

adoptStyles(document, themeStyles, drawingStyles, controlStyles);
const root = document.getElementById('page') as Element;
root.replaceChildren();
render(<Page />, root);
