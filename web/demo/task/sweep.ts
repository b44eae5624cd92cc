import { signal } from '@preact/signals';
import type { Model } from 'ifc-surrogate';
import { simulate, type Simulation, type Task } from 'ifc-surrogate/simulators';

import { scoresOf, type Score } from './scores.js';
import { timeSolver, timeSurrogate } from './timing.js';

export interface Request {
  inputs: number[];
  /** The one on show. */
  mesh: number;
  model: Model | undefined;
}

export interface Solution extends Simulation, Request {
  /** For each channel. Undefined if the model cannot predict at this mesh. */
  scores?: Score[] | undefined;
  surrogateMilliseconds?: number | undefined;
  /** Whether `milliseconds` is the best of several solves. */
  timed?: boolean;
}

/** Lets the page draw between one piece of work and the next. */
const afterDrawing = (): Promise<void> => new Promise((resolve) => setTimeout(resolve));

export const isSolved = (solution: Solution | undefined, { inputs }: Request): boolean =>
  solution?.inputs.join() === inputs.join();

export const isScored = (solution: Solution | undefined, request: Request): boolean =>
  isSolved(solution, request) && solution?.model === request.model;

/**
 * Solves a task on many meshes, one after another, and scores a model. Each solution says what it
 * is for. It is no job, since stopping the solver at each move of a slider would end its worker.
 */
export class Sweep {
  /** By mesh. */
  readonly solutions = signal<ReadonlyMap<number, Solution>>(new Map());
  readonly error = signal<unknown>();
  readonly #stop = new AbortController();
  #request: Request | undefined;
  #running = false;

  constructor(
    readonly task: Task,
    readonly meshes: number[],
  ) {}

  /** Whether there are meshes still to solve, score or time. */
  isBusy(request: Request): boolean {
    return !this.error.value && this.#next(request) !== undefined;
  }

  request(request: Request): void {
    this.#request = request;
    this.retry();
  }

  readonly retry = (): void => {
    this.error.value = undefined;
    if (!this.#running) void this.#run();
  };

  stop(): void {
    this.#stop.abort();
  }

  /** The most urgent piece of work: the mesh on show, then the others, and last their timing. */
  #next(request: Request): (() => Promise<Solution>) | undefined {
    const meshes = [request.mesh, ...this.meshes];
    const solutions = meshes.map((mesh) => this.solutions.value.get(mesh));
    for (const [k, solution] of solutions.entries()) {
      if (!solution || !isSolved(solution, request))
        return () => this.#solve(request.inputs, meshes[k]);
      if (!isScored(solution, request)) return () => afterDrawing().then(() => solution);
      if (k === 0 && !solution.timed) return () => this.#time(solution);
    }
    const untimed = solutions.find((solution) => !solution?.timed);
    return untimed && (() => this.#time(untimed));
  }

  async #run(): Promise<void> {
    const { signal } = this.#stop;
    this.#running = true;
    try {
      for (let work; this.#request && (work = this.#next(this.#request));) {
        const solution = await work();
        signal.throwIfAborted();
        const { model, mesh: shown } = this.#request;
        const scores =
          model && (solution.model === model ? solution.scores : scoresOf(model, solution));
        const surrogateMilliseconds =
          model && scores && timeSurrogate(model, solution.inputs, solution.mesh);
        const others = [...this.solutions.value].filter(
          ([mesh]) => mesh === shown || this.meshes.includes(mesh),
        );
        this.solutions.value = new Map(others).set(solution.mesh, {
          ...solution,
          model,
          scores,
          surrogateMilliseconds,
        });
      }
    } catch (error) {
      if (!signal.aborted) this.error.value = error;
    }
    this.#running = false;
  }

  async #solve(inputs: number[], mesh: number): Promise<Solution> {
    const simulation = await simulate(this.task.name, inputs, { mesh, signal: this.#stop.signal });
    return { ...simulation, mesh, inputs, model: undefined };
  }

  async #time(solution: Solution): Promise<Solution> {
    const again = async (): Promise<number> =>
      (await this.#solve(solution.inputs, solution.mesh)).milliseconds;
    await afterDrawing();
    return {
      ...solution,
      milliseconds: await timeSolver(again, solution.milliseconds),
      timed: true,
    };
  }
}
