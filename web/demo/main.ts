import { IfcFieldElement } from 'ifc-surrogate/element';
import { tasks as listTasks, type Task } from 'ifc-surrogate/simulators';

import { Choice } from '../ui/choice.js';
import { adoptStyles, byId, messageOf, setText } from '../ui/dom.js';
import { controlStyles, drawingStyles, themeStyles } from '../ui/styles.js';
import { Explorer } from './explorer.js';
import { readFiles, watchForFiles, type Given } from './files.js';
import { defaultFit, linkedTask, readLink, writeLink, type View } from './link.js';
import { ModelCards } from './model-cards.js';
import { presets } from './presets.js';
import { Study } from './study.js';
import { TrainingForm } from './training-form.js';

const own = 'own';
const problem = byId('problem', HTMLElement);

function showProblem(error: unknown): void {
  setText(problem, messageOf(error));
  problem.scrollIntoView({ block: 'nearest' });
}

/** One tab per task and one for the visitor's files. Each keeps its study while another is open. */
class Demo {
  readonly #tasks: Task[];
  readonly #tabs = new Map<string, { study: Study; view?: View }>();
  readonly #choice: Choice<string>;
  readonly #ownField = byId('own-field', IfcFieldElement);
  readonly #cards = new ModelCards();
  readonly #explorer = new Explorer(() => this.#saveLink(), showProblem);
  readonly #form = new TrainingForm(
    (fit) => {
      setText(problem, '');
      void this.#tab?.study.train(fit);
      this.#saveLink();
    },
    () => this.#tab?.study.cancel(),
  );
  #name = '';
  #linkTimer: ReturnType<typeof setTimeout> | undefined;
  #drops = 0;

  constructor(tasks: Task[]) {
    this.#tasks = tasks;
    const titles = tasks.map(({ name }) => [name, presets[name].title] as const);
    this.#choice = new Choice('Task', [...titles, [own, 'Your data']], (name) => this.#open(name));
    byId('tasks', HTMLElement).append(this.#choice.root);
    watchForFiles((files) => void this.#openFiles(files).catch(showProblem));
    addEventListener('hashchange', () => this.#followLink());
    this.#followLink();
  }

  get #tab(): { study: Study; view?: View } | undefined {
    return this.#tabs.get(this.#name);
  }

  #followLink(): void {
    const name = linkedTask(location.hash);
    if (name === own) return this.#open(own);
    const task = this.#tasks.find((candidate) => candidate.name === name) ?? this.#tasks[0];
    const { fit, view } = readLink(location.hash, task);
    const kept = this.#tabs.get(task.name)?.study;
    const same = JSON.stringify(kept?.fit) === JSON.stringify(fit);
    this.#replace(
      task.name,
      kept && same ? kept : this.#newStudy({ name: task.name, task }, fit),
      view,
    );
  }

  #newStudy(...[source, fit]: [Study['source'], Study['fit']]): Study {
    const study: Study = new Study(source, fit, () => {
      if (study === this.#tab?.study) this.#show(study);
    });
    return study;
  }

  #replace(name: string, study: Study, view?: View): void {
    const earlier = this.#tabs.get(name)?.study;
    this.#tab?.study.suspend();
    this.#tabs.set(name, { study, view });
    this.#open(name);
    if (earlier !== study) earlier?.model?.dispose();
  }

  async #openFiles(files: Promise<Given[]>): Promise<void> {
    const drop = ++this.#drops;
    const source = await readFiles(await files, byId('drop-nonfinite', HTMLInputElement).checked);
    if (drop !== this.#drops) return source.model?.dispose();
    this.#replace(own, this.#newStudy(source, this.#tabs.get(own)?.study.fit ?? defaultFit));
    scrollTo({ top: 0 });
  }

  #open(name: string): void {
    const task = this.#tasks.find((candidate) => candidate.name === name);
    if (task && !this.#tabs.has(name)) {
      const { fit, view } = readLink('', task);
      return this.#replace(name, this.#newStudy({ name, task }, fit), view);
    }
    this.#tab?.study.suspend();
    this.#name = name;
    const { study, view } = this.#tab ?? {};
    setText(problem, '');
    this.#choice.select(name);
    this.#saveLink();
    this.#ownField.model = undefined;
    for (const part of document.querySelectorAll<HTMLElement>('main .card, [data-for]')) {
      const kind = part.dataset.for;
      part.hidden = study ? !!kind && (kind === own) === !!task : part.id !== 'files';
    }
    if (task && view) this.#explorer.open(task, view);
    else this.#explorer.close();
    if (!study) return;
    setText(byId('own-name', HTMLElement), study.source.name);
    this.#form.open(study);
    if (study.phase === 'new') void study.train(study.fit);
    else this.#show(study);
  }

  #show(study: Study): void {
    if (study.source.task) this.#explorer.setModel(study.model);
    else if (this.#ownField.model !== study.model) this.#ownField.model = study.model;
    for (const field of document.querySelectorAll('ifc-field')) {
      field.placeholder = study.model ? undefined : study.status;
    }
    this.#form.show(study);
    this.#cards.show(study);
    if (study.problem) showProblem(study.problem);
  }

  /** Browsers limit how often the address may change, and a held arrow key would exceed that. */
  #saveLink(): void {
    clearTimeout(this.#linkTimer);
    this.#linkTimer = setTimeout(() => {
      const { study, view } = this.#tab ?? {};
      const link = study && view ? writeLink(this.#name, study.fit, view) : `#task=${own}`;
      history.replaceState(null, '', link);
    }, 200);
  }
}

adoptStyles(document, themeStyles, drawingStyles, controlStyles);
try {
  const known = await listTasks();
  new Demo(
    Object.entries(presets).flatMap(([name, { study }]) =>
      known.filter((task) => task.name === name).map((task) => ({ ...task, ...study })),
    ),
  );
} catch (error) {
  showProblem(error);
}
