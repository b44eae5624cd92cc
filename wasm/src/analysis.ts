import packed from 'analysis.wasm';
import {
  DRAW_DEFAULTS,
  DRAW_RULES,
  extrapolationAt,
  type DrawOptions as CoreDrawOptions,
} from '../../build-wasm/schema.js';
import { checkKeys, gatherRuns, product } from './arrays.js';
import { startEngine, type Address, type Arena, type Engine } from './engine.js';
import { chooseLabel, chooseTimes, fieldShape, LABEL_KEYS } from './query.js';
import { coreSettings } from './settings.js';
import type {
  Caption,
  Extrapolation,
  Inputs,
  Labelled,
  Model,
  ModelInfo,
  NdArray,
  PredictOptions,
  Timed,
} from './types.js';
import { outputGrid, Workspaces, type PredictEngine } from './workspaces.js';

type AnalysisEngine = Engine<
  | 'ifc_model_load'
  | 'ifc_quantities'
  | `ifc_quantities_${'captions' | 'times' | 'predict' | 'jacobian'}`
  | 'ifc_jacobian'
  | 'ifc_draw'
>;

export interface QuantityValues extends NdArray<Float64Array> {
  /** Each one's name, as in "peak = max(T)", or else its text. */
  names: string[];
  /** With the unit that follows from its formula. */
  captions: Caption[];
  std?: Float64Array;
  extrapolation: Extrapolation;
}

export interface JacobianOptions
  extends Labelled, Timed, Pick<PredictOptions, 'shape' | 'coords' | 'derived'> {
  /** In place of the field. */
  quantities?: readonly string[];
}

export interface DrawOptions extends Labelled, Timed, Partial<Omit<CoreDrawOptions, 'time'>> {}

// Enough for a dashboard's few lists of quantities.
const KEPT_LISTS = 8;

function timesIn(copy: Arena['copy'], times: NdArray<Float64Array> | undefined): number[] {
  return times ? [copy(times.values), times.values.length] : [0, 0];
}

/** What one Analysis holds in WebAssembly memory. */
class Holdings {
  readonly workspaces: Workspaces;
  readonly #lists = new Map<string, Address>();

  constructor(
    readonly engine: AnalysisEngine,
    readonly model: Address,
  ) {
    this.workspaces = new Workspaces(engine as unknown as PredictEngine, model);
  }

  /** Gives their handle, and the axis of times that their results have, if any. */
  quantities(
    texts: readonly string[],
    times: NdArray<Float64Array> | undefined,
  ): [Address, readonly number[]] {
    const { engine } = this;
    if (!Array.isArray(texts))
      throw new TypeError('quantities must be an array, such as ["max(T)"]');
    const key = JSON.stringify([texts, !times]);
    const handle =
      this.#lists.get(key) ??
      engine.withMemory(({ text }) =>
        engine.call('ifc_quantities', this.model, text(JSON.stringify(texts))),
      );
    this.#lists.delete(key);
    this.#keepLast(KEPT_LISTS - 1);
    this.#lists.set(key, handle);
    const reply = engine.withMemory(({ copy }) =>
      engine.call('ifc_quantities_times', handle, ...timesIn(copy, times)),
    );
    const [{ length }] = engine.arrays(reply, Float64Array);
    return [handle, times?.shape ?? (length ? [length] : [])];
  }

  release(): void {
    this.#keepLast(0);
    this.workspaces.release();
  }

  #keepLast(count: number): void {
    for (const [key, handle] of [...this.#lists].slice(0, Math.max(0, this.#lists.size - count))) {
      this.#lists.delete(key);
      this.engine.release(handle);
    }
  }
}

const forgotten = new FinalizationRegistry<Holdings>((holdings) => holdings.release());

/** Questions about a model beyond its fields. It has its own copy of the model. */
class Analysis {
  readonly #info: ModelInfo;
  #holdings: Holdings | undefined;

  constructor(holdings: Holdings, info: ModelInfo) {
    this.#holdings = holdings;
    this.#info = info;
    forgotten.register(this, holdings, this);
  }

  /**
   * Formulas such as "max(T)" or "when(max(T) > 350)": ([runs,] [times,] quantities). Without
   * `time`, there is an axis of times only if one of them changes in time.
   */
  quantities(
    texts: readonly string[],
    inputs: Inputs,
    options: Labelled & Timed & { std?: boolean } = {},
  ): QuantityValues {
    checkKeys(options, [...LABEL_KEYS, 'time', 'std'], 'option');
    const { engine } = this.#require();
    const [handle, instants] = this.#quantities(texts, options);
    let extrapolation!: Extrapolation;
    const { values, shape } = this.#fill(
      inputs,
      options,
      [...instants, texts.length],
      options.std ? 2 : 1,
      (query, place, count) => {
        const deviations = options.std ? place + count * Float64Array.BYTES_PER_ELEMENT : 0;
        const reply = engine.call(
          'ifc_quantities_predict',
          handle,
          ...query,
          place,
          count,
          deviations,
        );
        extrapolation = extrapolationAt(engine.buffer, reply);
      },
    );
    const count = product(shape);
    const captions = engine.json<Caption[]>('ifc_quantities_captions', handle);
    return {
      values: values.slice(0, count),
      shape,
      names: captions.map(({ name }) => name),
      captions,
      extrapolation,
      ...(options.std && { std: values.slice(count) }),
    };
  }

  /** The slopes in the inputs: ([runs,] [times,] inputs, ...the field or the quantities). */
  jacobian(inputs: Inputs, options: JacobianOptions = {}): NdArray<Float64Array> {
    checkKeys(
      options,
      [...LABEL_KEYS, 'shape', 'coords', 'derived', 'time', 'quantities'],
      'option',
    );
    const holdings = this.#require();
    const { quantities, derived = false } = options;
    const grid = outputGrid(options.shape, options.coords);
    const times = chooseTimes(options, this.#info);
    const own = quantities ? [quantities.length] : fieldShape(this.#info, grid, derived, times);
    const [handle, instants] = quantities
      ? this.#quantities(quantities, options)
      : [holdings.workspaces.get(grid, 1, derived, times), times?.shape ?? []];
    const each = [...instants, this.#info.inputs.length, ...own];
    return this.#fill(inputs, options, each, 1, (query, place, count) =>
      holdings.engine.call(
        quantities ? 'ifc_quantities_jacobian' : 'ifc_jacobian',
        handle,
        ...query,
        place,
        count,
      ),
    );
  }

  /** Fields from the posterior, on the finest trained grid: ([runs,] [times,] count, ...the field). */
  draw(inputs: Inputs, options: DrawOptions = {}): NdArray<Float64Array> {
    checkKeys(options, [...LABEL_KEYS, ...Object.keys(DRAW_RULES)], 'option');
    const { engine, model } = this.#require();
    const { count, seed, derived } = {
      ...DRAW_DEFAULTS,
      ...coreSettings({ ...options, time: undefined }, DRAW_RULES),
    };
    const times = chooseTimes(options, this.#info);
    const each = [
      ...(times?.shape ?? []),
      count,
      ...fieldShape(this.#info, undefined, derived, times),
    ];
    return this.#fill(inputs, options, each, 1, (query, place) =>
      engine.withMemory(({ copy }) =>
        engine.call(
          'ifc_draw',
          model,
          ...query,
          place,
          count,
          seed,
          Number(derived),
          ...timesIn(copy, times),
        ),
      ),
    );
  }

  /** Frees its WebAssembly memory. The model is not affected. */
  dispose(): void {
    forgotten.unregister(this);
    this.#holdings?.release();
    this.#holdings = undefined;
  }

  #require(): Holdings {
    if (!this.#holdings) throw new Error('This analysis has been disposed of');
    return this.#holdings;
  }

  #quantities(texts: readonly string[], options: Timed): [Address, readonly number[]] {
    const times = options.time === undefined ? undefined : chooseTimes(options, this.#info);
    return this.#require().quantities(texts, times);
  }

  /** `work` fills that many arrays, one after the other, with `each` for every run. */
  #fill(
    inputs: Inputs,
    options: Labelled,
    each: number[],
    arrays: number,
    work: (query: number[], place: Address, count: number) => void,
  ): NdArray<Float64Array> {
    const { engine } = this.#require();
    const runs = gatherRuns(inputs, this.#info.inputs, engine);
    const shape = [...runs.shape, ...each];
    const count = product(shape);
    return engine.withMemory(({ allocate, copy }) => {
      const place = allocate(arrays * count * Float64Array.BYTES_PER_ELEMENT);
      work([copy(runs.x), runs.x.length, chooseLabel(options, this.#info)], place, count);
      return { values: new Float64Array(engine.buffer, place, arrays * count).slice(), shape };
    });
  }
}

export type { Analysis };

let starting: Promise<AnalysisEngine> | undefined;

/** Its methods are then synchronous, like `predict`. */
export async function analyse(model: Model): Promise<Analysis> {
  const file = model.save();
  const engine = await (starting ??= startEngine(packed));
  const handle = engine.withMemory(({ copy }) =>
    engine.call('ifc_model_load', copy(file), file.length),
  );
  return new Analysis(new Holdings(engine, handle), model.info);
}
