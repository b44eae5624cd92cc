import type { Model } from 'ifc-surrogate';
import { trainingSet, type Task } from 'ifc-surrogate/simulators';
import { evaluate, train, validate } from 'ifc-surrogate/train';
import type { FlatDataset, LevelErrors, Progress, Validation } from 'ifc-surrogate/train';

import { messageOf } from '../ui/dom.js';
import { formatCount, formatDuration } from '../ui/numbers.js';
import type { Fit } from './link.js';

export interface StudySource {
  name: string;
  task?: Task;
  dataset?: FlatDataset;
  test?: FlatDataset;
  model?: Model;
  warnings?: string[];
}

/** A task or a visitor's files, and the model trained on them. It knows nothing of the page. */
export class Study {
  readonly source: StudySource;
  /** The settings of the latest fit, finished or not. */
  fit: Fit;
  model: Model | undefined;
  phase: 'new' | 'simulating' | 'training' | 'done' | 'cancelled' | 'failed';
  status = '';
  problem = '';
  fraction = 0;
  losses: Progress[] = [];
  evaluation: LevelErrors[] | undefined;
  validation: Validation | undefined;
  /** From 0 to 1 while a validation runs. */
  validating: number | undefined;

  readonly #onChange: () => void;
  #simulated: { key: string; dataset: FlatDataset } | undefined;
  /** What the model on show came from. */
  #origin: { dataset: FlatDataset; fit: Fit } | undefined;
  #training = new AbortController();
  #validation = new AbortController();

  constructor(source: StudySource, fit: Fit, onChange: () => void) {
    this.source = source;
    this.fit = fit;
    this.model = source.model;
    this.phase = source.model ? 'done' : 'new';
    this.#onChange = onChange;
  }

  get busy(): boolean {
    return this.phase === 'simulating' || this.phase === 'training';
  }

  get canValidate(): boolean {
    return this.#origin !== undefined && !this.busy;
  }

  async train(fit: Fit): Promise<void> {
    this.cancel();
    const { signal } = (this.#training = new AbortController());
    this.#set({ fit, phase: 'simulating', status: '', problem: '', fraction: 0, losses: [] });
    try {
      const dataset = this.source.dataset ?? (await this.#simulate(fit, signal));
      signal.throwIfAborted();
      this.#set({ phase: 'training', status: 'Training…', fraction: 0 });
      const start = performance.now();
      const adopt = (model: Model): void => {
        if (signal.aborted) return model.dispose();
        const previous = this.model;
        this.#origin = { dataset, fit };
        this.#set({ model, evaluation: undefined, validation: undefined });
        previous?.dispose();
      };
      const model = await train(dataset, {
        ...optionsOf(fit),
        signal,
        snapshotInterval: 400,
        onSnapshot: adopt,
        onProgress: (progress) => {
          this.losses.push(progress);
          const status = `Training: iteration ${progress.iteration}`;
          this.#set({ status, fraction: progress.fraction });
        },
      });
      const time = formatDuration(performance.now() - start);
      adopt(model);
      const { test } = this.source;
      const evaluation = test && (await evaluate(model, test, { signal }));
      signal.throwIfAborted();
      const status = `Trained in ${time}, ${formatCount(model.info.training.iterations, 'iteration')}`;
      this.#set({ phase: 'done', status, fraction: 1, evaluation });
    } catch (error) {
      if (!signal.aborted)
        this.#set({ phase: 'failed', status: 'Failed', problem: messageOf(error) });
    }
  }

  async validate(): Promise<void> {
    if (!this.#origin) return;
    const { signal } = (this.#validation = new AbortController());
    this.#set({ validating: 0, problem: '' });
    try {
      const validation = await validate(this.#origin.dataset, {
        ...optionsOf(this.#origin.fit),
        signal,
        onProgress: ({ fraction }) => this.#set({ validating: fraction }),
      });
      this.#set({ validation, validating: undefined });
    } catch (error) {
      if (!signal.aborted) this.#set({ validating: undefined, problem: messageOf(error) });
    }
  }

  /** Stops all work. The model on show stays. */
  cancel(): void {
    this.#training.abort();
    this.#validation.abort();
    this.#set({ validating: undefined });
    if (this.busy) this.#set({ phase: 'cancelled', status: 'Cancelled before the fit had ended' });
  }

  /** Stops all work, and notes that a fit cut short is to start again. */
  suspend(): void {
    const unfinished = this.busy;
    this.cancel();
    if (unfinished) this.phase = 'new';
  }

  async #simulate({ runs, seed }: Fit, signal: AbortSignal): Promise<FlatDataset> {
    const { name, meshes } = this.source.task as Task;
    const key = [runs, seed].join();
    if (this.#simulated?.key !== key) {
      const total = runs.reduce((a, b) => a + b);
      if (total === 0) throw new Error('There is nothing to train on: give some mesh a few runs.');
      this.#set({ status: `Simulating ${formatCount(total, 'run')}…` });
      const dataset = await trainingSet(name, {
        meshes: meshes.filter((_, level) => runs[level] > 0),
        runs: runs.filter((count) => count > 0),
        seed,
        signal,
        onProgress: ({ fraction }) => this.#set({ fraction }),
      });
      this.#simulated = { key, dataset };
    }
    return this.#simulated.dataset;
  }

  #set(changes: Partial<Study>): void {
    Object.assign(this, changes);
    this.#onChange();
  }
}

function optionsOf({ model, rank, seed, fast }: Fit): Omit<Fit, 'runs'> {
  return { model, rank, seed, fast };
}
