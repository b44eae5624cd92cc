import type { Model } from 'ifc-surrogate';
import { simulate, type Simulation, type Task } from 'ifc-surrogate/simulators';

import { band95 } from '../ui/numbers.js';
import { timeSolver, timeSurrogate } from './timing.js';

/** How the surrogate fares on one channel at one mesh. Errors are relative to the solver's field. */
export interface Score {
  error: number;
  /** The better of the trained meshes on either side, and the error of predicting there instead. */
  nearest: number;
  nearestError: number;
  /** The RMS half-width of the model's 95% band. */
  band: number;
}

export interface Solution extends Simulation {
  mesh: number;
  inputs: number[];
  scores?: Score[];
  scoredModel?: Model;
  /** Whether `milliseconds` is the best of several solves. */
  timed?: boolean;
  timedModel?: Model;
}

/** Lets the page draw between one piece of work and the next. */
function afterDrawing<Value>(value: Value): Promise<Value> {
  return new Promise((resolve) => setTimeout(() => resolve(value)));
}

export function ofChannel(values: Float64Array, channel: number, mesh: number): Float64Array {
  return values.subarray(channel * mesh ** 2, (channel + 1) * mesh ** 2);
}

function norm(values: Float64Array, minus?: Float64Array): number {
  return Math.sqrt(values.reduce((sum, value, i) => sum + (value - (minus?.[i] ?? 0)) ** 2, 0));
}

/** Solves a task on many meshes for one set of inputs, the mesh on show first, and scores a model. */
export class Sweep {
  /** By mesh. Until they are replaced, some may be for earlier inputs. */
  readonly solutions = new Map<number, Solution>();
  /** By mesh, in milliseconds. */
  readonly surrogateTimes = new Map<number, { milliseconds: number; model: Model }>();
  readonly #task: Task;
  readonly #meshes: number[];
  readonly #onChange: (problem?: unknown) => void;
  readonly #stop = new AbortController();

  #inputs: number[] = [];
  #mesh = 0;
  #model: Model | undefined;
  #running = false;

  constructor(task: Task, meshes: number[], onChange: (problem?: unknown) => void) {
    this.#task = task;
    this.#meshes = meshes;
    this.#onChange = onChange;
  }

  /** Whether every solution is for the present inputs. */
  get current(): boolean {
    return [...this.solutions.values()].every((solution) => solution.inputs === this.#inputs);
  }

  /** Whether there are meshes still to solve or score. */
  get busy(): boolean {
    return this.#running;
  }

  request(inputs: number[], mesh: number, model: Model | undefined): void {
    if (inputs !== this.#inputs) {
      for (const solved of this.solutions.keys()) {
        if (solved !== mesh && !this.#meshes.includes(solved)) this.solutions.delete(solved);
      }
    }

    [this.#inputs, this.#mesh, this.#model] = [inputs, mesh, model];
    if (!this.#running) void this.#run();
  }

  stop(): void {
    this.#stop.abort();
  }

  /** The most urgent piece of work: the mesh on show, then the others, and last their timing. */
  #next(): (() => Promise<Solution>) | undefined {
    const meshes = [this.#mesh, ...this.#meshes, ...this.solutions.keys()];
    for (const mesh of meshes) {
      const solution = this.solutions.get(mesh);
      if (solution?.inputs !== this.#inputs) return () => this.#solve(mesh);
      if (solution.scoredModel !== this.#model) return () => afterDrawing(solution);
      if (mesh === this.#mesh && !solution.timed) return () => this.#time(solution);
    }
    const untimed = meshes
      .map((mesh) => this.solutions.get(mesh))
      .find((solution) => !solution?.timed || solution.timedModel !== this.#model);
    return untimed && (() => this.#time(untimed));
  }

  async #run(): Promise<void> {
    const { signal } = this.#stop;
    this.#running = true;
    try {
      for (let work = this.#next(); work; work = this.#next()) {
        const solution = await work();
        signal.throwIfAborted();
        if (solution.scoredModel !== this.#model) {
          solution.scoredModel = this.#model;
          solution.scores = this.#model && this.#score(this.#model, solution);
        }
        this.solutions.set(solution.mesh, solution);
        this.#onChange();
      }
    } catch (error) {
      if (!signal.aborted) this.#onChange(error);
    }
    this.#running = false;
  }

  async #solve(mesh: number, inputs = this.#inputs): Promise<Solution> {
    const simulation = await simulate(this.#task.name, inputs, { mesh, signal: this.#stop.signal });
    return { ...simulation, mesh, inputs };
  }

  async #time(solution: Solution): Promise<Solution> {
    const again = async (): Promise<number> =>
      (await this.#solve(solution.mesh, solution.inputs)).milliseconds;
    const milliseconds = solution.timed
      ? await afterDrawing(solution.milliseconds)
      : await timeSolver(again, solution.milliseconds);
    this.#stop.signal.throwIfAborted();
    const model = this.#model;
    if (model && model === solution.scoredModel && solution.scores)
      this.#timeSurrogate(model, solution);
    return { ...solution, milliseconds, timed: true, timedModel: solution.scoredModel };
  }

  #timeSurrogate(model: Model, { inputs, mesh }: Solution): void {
    const earlier = this.surrogateTimes.get(mesh);
    const best = earlier?.model === model ? earlier.milliseconds : Infinity;
    const milliseconds = Math.min(best, timeSurrogate(model, inputs, mesh));
    this.surrogateTimes.set(mesh, { milliseconds, model });
  }

  #score(model: Model, solution: Solution): Score[] | undefined {
    const { inputs, mesh, values: truth } = solution;
    const trained = model.info.levels.map((level) => level.label);
    // A model of one level predicts at no other.
    if (trained.length === 1 && trained[0] !== mesh) return undefined;
    const predict = (label: number, std: boolean) =>
      model.predict(inputs, {
        mesh: label,
        shape: [mesh, mesh],
        std,
        out: new Float64Array(truth.length),
      });
    const neighbours = [
      trained.findLast((label) => label <= mesh),
      trained.find((label) => label >= mesh),
    ]
      .filter((label) => label !== undefined)
      .map((label) => ({ label, values: predict(label, false).values }));
    const { values, std } = predict(mesh, true);
    if (!this.surrogateTimes.has(mesh)) this.#timeSurrogate(model, solution);
    return Array.from({ length: truth.length / mesh ** 2 }, (_, channel) => {
      const own = (all: Float64Array): Float64Array => ofChannel(all, channel, mesh);
      const size = norm(own(truth));
      const errorOf = (all: Float64Array): number => norm(own(all), own(truth)) / size;
      const [nearest] = neighbours.toSorted((a, b) => errorOf(a.values) - errorOf(b.values));
      return {
        error: errorOf(values),
        nearest: nearest.label,
        nearestError: errorOf(nearest.values),
        band: std ? (band95 * norm(own(std))) / size : NaN,
      };
    });
  }
}
