import { IfcFieldElement } from 'ifc-surrogate/element';
import { tasks as listTasks, type Task } from 'ifc-surrogate/simulators';

import { Choice } from '../ui/choice.js';
import { adoptStyles, byId, setText } from '../ui/dom.js';
import { controlStyles, drawingStyles, themeStyles } from '../ui/styles.js';
import { Address } from './address.js';
import { Banner } from './banner.js';
import { Explorer } from './explorer.js';
import { watchForFiles, type Given } from './files.js';
import { defaultFit, fitOf, linkedTask, readLink, writeLink, type View } from './link.js';
import { ModelCards } from './model-cards.js';
import { OwnFiles } from './own-study.js';
import { presets } from './presets.js';
import { Study } from './study.js';
import { TrainingForm } from './training-form.js';

const own = 'own';
const part = 'part';
const banner = new Banner();

/** A tab for each task, the 3D part and the visitor's files. Each keeps its study. */
class Demo {
  readonly #tasks: Task[];
  readonly #tabs = new Map<string, { study: Study; view?: View }>();
  readonly #choice: Choice<string>;
  readonly #ownField = byId('own-field', IfcFieldElement);
  readonly #ownFiles = new OwnFiles();
  readonly #cards = new ModelCards();
  readonly #address = new Address(() => {
    const { study, view } = this.#tab ?? {};
    return study && view ? writeLink(this.#name, study.fit, view) : `#task=${this.#name}`;
  });
  readonly #explorer = new Explorer(
    () => this.#address.update(),
    (problem, retry) => banner.set('solver', problem, retry),
  );
  readonly #form = new TrainingForm(
    (fit) => {
      banner.set('files', undefined);
      void this.#tab?.study.train(fit);
    },
    () => {
      const study = this.#tab?.study;
      study?.cancel();
      if (study) this.#form.open(study);
    },
  );
  #name = '';
  #drops = 0;

  constructor(tasks: Task[]) {
    this.#tasks = tasks;
    const titles = tasks.map(({ name }) => [name, presets[name].title] as const);
    this.#choice = new Choice('Task', [...titles, [part, '3D part'], [own, 'Your data']], (name) =>
      this.#address.visit(() => this.#open(name)),
    );
    byId('tasks', HTMLElement).append(this.#choice.root);
    watchForFiles((files) => this.#tryFiles(files));
    addEventListener('hashchange', () => this.#followLink());
    // The address restores any other tab, but not the visitor's files.
    addEventListener('beforeunload', (event) => {
      const study = this.#tabs.get(own)?.study;
      if (study && this.#cards.wouldLose(study)) event.preventDefault();
    });
    this.#followLink();
  }

  get #tab(): { study: Study; view?: View } | undefined {
    return this.#tabs.get(this.#name);
  }

  #followLink(): void {
    const name = linkedTask(location.hash);
    if (name === own || name === part) return this.#open(name);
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
    this.#tabs.set(name, { study, view });
    this.#open(name);
    if (earlier !== study) earlier?.dispose();
  }

  #tryFiles(files: Promise<Given[]>): void {
    this.#openFiles(files).then(
      () => banner.set('files', undefined),
      (error: unknown) => banner.set('files', error, () => this.#tryFiles(files)),
    );
  }

  async #openFiles(files: Promise<Given[]>): Promise<void> {
    const drop = ++this.#drops;
    const source = await this.#ownFiles.read(
      await files,
      byId('drop-nonfinite', HTMLInputElement).checked,
    );
    if (drop !== this.#drops) return source.model?.dispose();
    let study = this.#tabs.get(own)?.study;
    if (source.model || source.training) {
      study = this.#newStudy(
        source,
        source.model ? fitOf(source.model.info) : (study?.fit ?? defaultFit),
      );
    } else if (!study) {
      throw new Error(
        `${source.test?.name} is a test set: give a model or a training set with it.`,
      );
    }
    const chosen = study;
    if (this.#name === own) this.#replace(own, chosen);
    else this.#address.visit(() => this.#replace(own, chosen));
    scrollTo({ top: 0 });
    await study.test(source.test);
  }

  #open(name: string): void {
    const task = this.#tasks.find((candidate) => candidate.name === name);
    if (task && !this.#tabs.has(name)) {
      const { fit, view } = readLink('', task);
      return this.#replace(name, this.#newStudy({ name, task }, fit), view);
    }
    if (name !== this.#name) this.#tab?.study.suspend();
    this.#name = name;
    const { study, view } = this.#tab ?? {};
    for (const source of ['files', 'study', 'solver'] as const) banner.set(source, undefined);
    this.#choice.select(name);
    this.#address.update();
    for (const card of document.querySelectorAll<HTMLElement>('main .card, [data-for]')) {
      const kind = card.dataset.for;
      card.hidden = study
        ? !!kind && kind !== (task ? 'task' : own)
        : card.id !== (name === part ? part : 'files');
    }
    if (name === part) byId('part-field', IfcFieldElement).src = 'lug.safetensors';
    if (task && view) this.#explorer.open(task, view);
    else this.#explorer.close();
    if (!study) return;
    setText(byId('own-name', HTMLElement), study.source.name);
    this.#form.open(study);
    if (study.phase === 'new') void study.train(study.fit);
    else this.#show(study);
  }

  #show(study: Study): void {
    const model = study.shown?.model;
    if (study.source.task) this.#explorer.setModel(model);
    else if (this.#ownField.model !== model) this.#ownField.model = model;
    for (const field of [this.#ownField, byId('surrogate', IfcFieldElement)]) {
      field.placeholder = model ? undefined : study.status;
    }
    document.body.classList.toggle('unfinished', model?.info.training.stopReason === 'running');
    this.#form.show(study);
    this.#cards.show(study);
    this.#address.update();
    banner.set(
      'study',
      study.problem,
      () => void (study.phase === 'failed' ? study.train(study.fit) : study.validate()),
    );
  }
}

async function start(): Promise<void> {
  try {
    const known = await listTasks();
    banner.set('start', undefined);
    new Demo(
      Object.entries(presets).flatMap(([name, { study }]) =>
        known.filter((task) => task.name === name).map((task) => ({ ...task, ...study })),
      ),
    );
  } catch (error) {
    banner.set('start', error, () => void start());
  }
}

adoptStyles(document, themeStyles, drawingStyles, controlStyles);
await start();
