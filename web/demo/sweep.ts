import type { Model } from 'ifc-surrogate';
import { simulate, type Simulation, type Task } from 'ifc-surrogate/simulators';

import { band95 } from '../ui/numbers.js';

/** How the surrogate fares on one mesh. Errors are relative to the solver's field. */
export interface Score {
  error: number;
  /** The error of predicting at the nearest trained mesh instead. */
  nearestError: number;
  /** The RMS half-width of the model's 95% band. */
  band: number;
  milliseconds: number;
}

export interface Solution extends Simulation {
  mesh: number;
  inputs: number[];
  score?: Score;
  scoredModel?: Model;
}

/** Browsers round their clocks, so quick work is repeated until it has taken this long. */
const measurable = 2;

function norm(values: Float64Array, minus?: Float64Array): number {
  return Math.sqrt(values.reduce((sum, value, i) => sum + (value - (minus?.[i] ?? 0)) ** 2, 0));
}

function timePrediction(model: Model, { inputs, mesh, values }: Solution): number {
  const options = { mesh, shape: [mesh, mesh], out: new Float32Array(values.length) };
  const start = performance.now();
  let count = 0;
  do {
    // New inputs each time, so that nothing can be reused.
    count++;
    model.predict(
      inputs.map((value) => value * (1 + 1e-9 * count)),
      options,
    );
  } while (performance.now() - start < measurable);
  return (performance.now() - start) / count;
}

/** Solves a task on many meshes for one set of inputs, the mesh on show first, and scores a model. */
export class Sweep {
  /** By mesh. Until they are replaced, some may be for earlier inputs. */
  readonly solutions = new Map<number, Solution>();
  readonly #task: Task;
  readonly #meshes: number[];
  readonly #onChange: (problem?: unknown) => void;
  readonly #stop = new AbortController();
  readonly #solverTimes = new Map<number, number>();
  #surrogateTimes = new Map<number, number>();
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
    if (model !== this.#model) this.#surrogateTimes = new Map();
    [this.#inputs, this.#mesh, this.#model] = [inputs, mesh, model];
    if (!this.#running) void this.#run();
  }

  stop(): void {
    this.#stop.abort();
  }

  #next(): number | undefined {
    return [this.#mesh, ...this.#meshes, ...this.solutions.keys()].find((mesh) => {
      const solution = this.solutions.get(mesh);
      return solution?.inputs !== this.#inputs || solution.scoredModel !== this.#model;
    });
  }

  async #run(): Promise<void> {
    const { signal } = this.#stop;
    this.#running = true;
    try {
      for (let mesh = this.#next(); mesh !== undefined && !signal.aborted; mesh = this.#next()) {
        let solution = this.solutions.get(mesh);
        if (solution?.inputs !== this.#inputs) solution = await this.#solve(mesh);
        else await new Promise((resolve) => setTimeout(resolve));
        signal.throwIfAborted();
        solution.scoredModel = this.#model;
        solution.score = this.#model && this.#score(this.#model, solution);
        this.solutions.set(mesh, solution);
        this.#onChange();
      }
    } catch (error) {
      if (!signal.aborted) this.#onChange(error);
    }
    this.#running = false;
  }

  async #solve(mesh: number): Promise<Solution> {
    const inputs = this.#inputs;
    const once = (): Promise<Simulation> =>
      simulate(this.#task.name, inputs, { mesh, signal: this.#stop.signal });
    const simulation = await once();
    if (simulation.milliseconds >= measurable) return { ...simulation, mesh, inputs };
    if (!this.#solverTimes.has(mesh)) {
      let [total, count] = [0, 0];
      for (; total < measurable && count < 20; count++) total += (await once()).milliseconds;
      // A total of zero says only that the clock is too coarse.
      this.#solverTimes.set(mesh, total / count || NaN);
    }
    return { ...simulation, mesh, inputs, milliseconds: this.#solverTimes.get(mesh) ?? NaN };
  }

  #score(model: Model, solution: Solution): Score | undefined {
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
    const distance = (label: number): number => Math.abs(1 / label - 1 / mesh);
    const [nearest] = trained.sort((a, b) => distance(a) - distance(b));
    const { values, std } = predict(mesh, true);
    const milliseconds = this.#surrogateTimes.get(mesh) ?? timePrediction(model, solution);
    this.#surrogateTimes.set(mesh, milliseconds);
    const size = norm(truth);
    return {
      error: norm(values, truth) / size,
      nearestError: norm(predict(nearest, false).values, truth) / size,
      band: std ? (band95 * norm(std)) / size : NaN,
      milliseconds,
    };
  }
}
