import type { Model } from 'ifc-surrogate';
import type { Task } from 'ifc-surrogate/simulators';
import { evaluate, train, validate } from 'ifc-surrogate/train';
import type {
  DatasetSource,
  LevelErrors,
  Progress,
  ReadOptions,
  TrainOptions,
  Validation,
} from 'ifc-surrogate/train';

import { formatCount, formatDuration } from '../ui/numbers.js';
import type { Fit } from './link.js';
import { TaskRuns } from './task-runs.js';

/** Runs, as files or arrays, and how to read them. Files keep their names for the messages. */
export interface Runs {
  name: string;
  data: DatasetSource;
  /** On the runs that were last added. */
  note?: string;
  options?: Pick<ReadOptions, 'entry' | 'dropNonfinite'>;
}

export interface StudySource {
  name: string;
  task?: Task;
  training?: Runs;
  test?: Runs;
  /** One that was given. */
  model?: Model;
  /** Says so, if that was not trained on `training`. */
  otherRuns?: string;
  warnings?: string[];
}

/** A model, and all that describes it. */
export interface Outcome {
  model: Model;
  fit: Fit;
  /** What it was trained on, if that is known. */
  runs: Runs | undefined;
  evaluation?: LevelErrors[] | undefined;
  validation?: Validation;
}

/** A task or a visitor's files, and the model trained on them. It knows nothing of the page. */
export class Study {
  readonly source: StudySource;
  /** The settings of the fit under way, or else of the model on show. */
  fit: Fit;
  phase: 'new' | 'simulating' | 'training' | 'done' | 'cancelled' | 'failed';
  status = '';
  problem: unknown;
  fraction = 0;
  losses: Progress[] = [];
  /** From 0 to 1 while a validation runs. */
  validating: number | undefined;

  readonly #onChange: () => void;
  #finished: Outcome | undefined;
  /** The fit under way as it stands; or one cut short, if no other has finished. */
  #unfinished: Outcome | undefined;
  /** The finished fit with the other setting of alignment, so that the switch goes back at once. */
  #twin: Outcome | undefined;
  #taskRuns: TaskRuns | undefined;
  #training = new AbortController();
  #validation = new AbortController();

  constructor(source: StudySource, fit: Fit, onChange: () => void) {
    const { model, otherRuns, training } = source;
    this.source = source;
    this.fit = fit;
    this.#finished = model && { model, fit, runs: otherRuns ? undefined : training };
    this.phase = model ? 'done' : 'new';
    this.#onChange = onChange;
  }

  get shown(): Outcome | undefined {
    return this.#unfinished ?? this.#finished;
  }

  get busy(): boolean {
    return this.phase === 'simulating' || this.phase === 'training';
  }

  async train(fit: Fit): Promise<void> {
    this.#abort();
    const known = [this.#twin, this.#finished].find((own) => own && isSameFit(own.fit, fit));
    if (known && fit.aligned !== this.fit.aligned) {
      Object.assign(this, {
        fit,
        phase: 'done',
        status: 'Trained earlier',
        fraction: 1,
        losses: [],
      });
      return this.#keep(known, undefined);
    }
    const { signal } = (this.#training = new AbortController());
    this.#set({
      fit,
      phase: 'simulating',
      status: '',
      problem: undefined,
      fraction: 0,
      losses: [],
    });
    try {
      const runs = this.source.training ?? (await this.#simulate(fit, signal));
      signal.throwIfAborted();
      this.#set({ phase: 'training', status: 'Training…', fraction: 0 });
      const start = performance.now();
      const model = await train(runs.data, {
        ...runs.options,
        ...optionsOf(fit),
        signal,
        snapshotInterval: 400,
        onSnapshot: (own) =>
          signal.aborted ? own.dispose() : this.#keep(this.#finished, { model: own, fit, runs }),
        onProgress: (progress) => {
          this.losses.push(progress);
          this.#set({
            status: `Training: iteration ${progress.iteration}`,
            fraction: progress.fraction,
          });
        },
      });
      const time = formatDuration(performance.now() - start);
      this.#keep({ model, fit, runs }, undefined);
      await this.test();
      signal.throwIfAborted();
      const status = `Trained in ${time}, ${formatCount(model.info.training.iterations, 'iteration')}`;
      this.#set({ phase: 'done', status, fraction: 1 });
    } catch (problem) {
      if (!signal.aborted) this.#fallBack({ phase: 'failed', status: 'Failed', problem });
    }
  }

  /** Scores the finished model on a test set, which then also serves for later fits. */
  async test(runs = this.source.test): Promise<void> {
    const outcome = this.#finished;
    if (!outcome || !runs || runs === outcome.runs) return;
    outcome.evaluation = await evaluate(outcome.model, runs.data, runs.options);
    this.source.test = runs;
    this.#onChange();
  }

  async validate(): Promise<void> {
    const outcome = this.shown;
    if (!outcome?.runs) return;
    const { signal } = (this.#validation = new AbortController());
    this.#set({ validating: 0, problem: undefined });
    try {
      outcome.validation = await validate(outcome.runs.data, {
        ...outcome.runs.options,
        ...optionsOf(outcome.fit),
        signal,
        onProgress: ({ fraction }) => this.#set({ validating: fraction }),
      });
      this.#set({ validating: undefined });
    } catch (problem) {
      if (!signal.aborted) this.#set({ validating: undefined, problem });
    }
  }

  /** Stops all work, and goes back to the last finished model. */
  cancel(): void {
    this.#abort();
    if (!this.busy) return this.#onChange();
    const status = this.#finished
      ? 'Cancelled. The last finished model is kept.'
      : 'Cancelled before the fit had ended';
    this.#fallBack({ phase: 'cancelled', status });
  }

  /** A built-in task's fit gives way to the tab on show, and starts again later. Other work goes on. */
  suspend(): void {
    if (!this.busy || !this.source.task) return;
    this.#training.abort();
    this.phase = 'new';
  }

  dispose(): void {
    this.#abort();
    this.#keep(undefined, undefined);
  }

  #abort(): void {
    this.#training.abort();
    this.#validation.abort();
    this.validating = undefined;
  }

  #fallBack(changes: Partial<Study>): void {
    const kept = this.#finished ?? this.#unfinished;
    if (this.#finished) Object.assign(this, { losses: [], fraction: 0 });
    Object.assign(this, changes, { fit: kept?.fit ?? this.fit });
    this.#keep(this.#finished, this.#finished ? undefined : kept);
  }

  /** Frees a model only once the page has let go of it. */
  #keep(finished: Outcome | undefined, unfinished: Outcome | undefined): void {
    const twin = [this.#finished, this.#twin].find(
      (own) =>
        own && finished && isSameFit(own.fit, { ...finished.fit, aligned: !finished.fit.aligned }),
    );
    const dropped = [this.#finished, this.#unfinished, this.#twin].filter(
      (own) => ![finished, unfinished, twin].includes(own),
    );
    [this.#finished, this.#unfinished, this.#twin] = [finished, unfinished, twin];
    this.#onChange();
    for (const outcome of dropped) outcome?.model.dispose();
  }

  async #simulate(fit: Fit, signal: AbortSignal): Promise<Runs> {
    this.#taskRuns ??= new TaskRuns(this.source.task as Task);
    const { dataset, note } = await this.#taskRuns.for(fit, signal, (news) => this.#set(news));
    return { name: this.source.name, data: dataset, note };
  }

  #set(changes: Partial<Study>): void {
    Object.assign(this, changes);
    this.#onChange();
  }
}

function isSameFit(a: Fit, b: Fit): boolean {
  return (Object.keys(a) as (keyof Fit)[]).every((key) => String(a[key]) === String(b[key]));
}

function optionsOf({ model, rank, seed, fast, aligned }: Fit): TrainOptions {
  return { model, rank, seed, fast, ingredients: { alignment: aligned } };
}
