import { extrapolationAt, PREDICT_RULES } from '../../build-wasm/schema.js';
import { checkKeys, gatherRuns, product, type Runs } from './arrays.js';
import type { Address } from './engine.js';
import { chooseLabel, chooseTimes, fieldShape, LABEL_KEYS } from './query.js';
import type {
  Captions,
  Cells,
  Explanation,
  Extrapolation,
  FloatArray,
  Inputs,
  Labelled,
  Model,
  ModelInfo,
  NdArray,
  Prediction,
  PredictOptions,
} from './types.js';
import { outputGrid, Workspaces, type PredictEngine } from './workspaces.js';

const PREDICT_KEYS = [...LABEL_KEYS, ...Object.keys(PREDICT_RULES), 'shape', 'coords', 'out'];

// A batch goes through WebAssembly memory in pieces, since that memory never shrinks.
const PIECE_RUNS = 32;
const PIECE_VALUES = 2 ** 20;

const forgotten = new FinalizationRegistry<Workspaces>((workspaces) => workspaces.release());

// Where `using` is not built in, compilers look for the registered symbol.
const dispose: typeof Symbol.dispose = Symbol.dispose ?? Symbol.for('Symbol.dispose');

function deepFreeze<Value>(value: Value): Value {
  if (typeof value === 'object' && value !== null) Object.values(value).forEach(deepFreeze);
  return Object.freeze(value);
}

function checkOutput(array: unknown, name: string, shape: number[]): FloatArray {
  if (!(array instanceof Float32Array || array instanceof Float64Array)) {
    throw new TypeError(`${name} must be a Float32Array or a Float64Array`);
  }
  if (array.length !== product(shape)) {
    throw new RangeError(
      `${name} must hold ${product(shape)} values for the shape [${shape}], not ${array.length}`,
    );
  }
  return array;
}

/** The arrays of a result: the caller's where given, and otherwise new ones of the same type. */
function outputs({ out, std }: PredictOptions<FloatArray>, shape: number[]): FloatArray[] {
  const Values = (out ?? std) instanceof Float64Array ? Float64Array : Float32Array;
  const values = checkOutput(out ?? new Values(product(shape)), 'out', shape);
  if (!std) return [values];
  const deviation = checkOutput(std === true ? new Values(values.length) : std, 'std', shape);
  if (deviation === values || !(deviation instanceof Values)) {
    throw new TypeError('out and std must be two arrays of the same type');
  }
  return [values, deviation];
}

export class WasmModel implements Model {
  readonly info: ModelInfo;
  readonly captions: Captions;
  readonly coords: NdArray<Float64Array> | null;
  readonly corners: NdArray<Float64Array> | null;
  #cells: Cells | null = null;
  // Keeping the file spares every page the download of the code that writes one.
  #live?: { workspaces: Workspaces; file: Uint8Array };

  /** Takes over `file`. */
  constructor(engine: PredictEngine, file: Uint8Array) {
    const model = engine.withMemory(({ copy }) =>
      engine.call('ifc_model_load', copy(file), file.length),
    );
    this.#live = { workspaces: new Workspaces(engine, model), file };
    forgotten.register(this, this.#live.workspaces, this);

    const info = engine.json<Omit<ModelInfo, 'shape'>>('ifc_model_info', model);
    const { grid } = info;
    this.info = deepFreeze({ ...info, shape: grid.shape });
    this.captions = deepFreeze(engine.json('ifc_model_captions', model));

    const [coords, corners] = this.#meshArrays();
    [this.coords, this.corners] = [coords, corners].map((points) =>
      points.length > 0
        ? { values: points.slice(), shape: [points.length / grid.dimensions, grid.dimensions] }
        : null,
    );
  }

  /** They may be far larger than the nodes, so they are copied only when asked for. */
  get cells(): Cells | null {
    if (this.#cells || this.info.grid.cells === 0) return this.#cells;
    const [, , types, nodes, ends] = this.#meshArrays();
    return (this.#cells = { types: types.slice(), nodes: nodes.slice(), ends: ends.slice() });
  }

  predict<Out extends FloatArray = Float32Array>(
    inputs: Inputs,
    options: PredictOptions<Out> = {},
  ): Prediction<Out> {
    const { workspaces } = this.#require();
    checkKeys(options, PREDICT_KEYS, 'option');
    const runs = gatherRuns(inputs, this.info.inputs, workspaces.engine);
    const label = chooseLabel(options, this.info);
    const grid = outputGrid(options.shape, options.coords);

    const { info } = this;
    const times = chooseTimes(options, info);
    const field = [...(times?.shape ?? []), ...fieldShape(info, grid, options.derived, times)];
    const fieldSize = product(field);
    const piece = runs.count > 1 ? Math.min(PIECE_RUNS, Math.ceil(PIECE_VALUES / fieldSize)) : 1;
    const workspace = workspaces.get(grid, piece, !!options.derived, times);

    const shape = [...runs.shape, ...field];
    const arrays = outputs(options, shape);
    const extrapolation = this.#fill(workspace, runs, label, piece, fieldSize, arrays);
    const [values, std] = arrays as Out[];
    const prediction: Prediction<Out> = { values, shape, extrapolation };
    if (std) prediction.std = std;
    if (!grid && info.shapeExtent.length) this.#addShapes(prediction, workspace, runs);
    return prediction;
  }

  explain(outside: Extrapolation, inputs: Inputs, options: Labelled = {}): Explanation {
    const { engine, model } = this.#require().workspaces;
    const { info } = this;
    const { x, count } = gatherRuns(inputs, info.inputs, engine);
    const warnings = engine.withMemory(({ copy }) =>
      engine.json<string[]>(
        'ifc_warnings',
        model,
        copy(x),
        count,
        chooseLabel(options, info),
        outside.runsOutsideInputs,
        +outside.beyondFidelities,
        outside.pointsOutside,
        outside.runsNearOutliers,
        outside.timesOutside,
      ),
    );
    const untrained = info.inputs.map((_, input, { length }) =>
      x.some(
        (value, i) => i % length === input && engine.get('ifc_is_untrained', model, input, value),
      ),
    );
    return { warnings, untrained };
  }

  findNames(names: readonly string[], given: readonly string[]): (number | null)[] {
    return this.#require().workspaces.engine.findNames(names, given);
  }

  save(): Uint8Array<ArrayBuffer> {
    return this.#require().file.slice();
  }

  dispose(): void {
    forgotten.unregister(this);
    this.#live?.workspaces.release();
    this.#live = undefined;
  }

  [dispose](): void {
    this.dispose();
  }

  #require(): { workspaces: Workspaces; file: Uint8Array } {
    if (!this.#live) throw new Error('This model has been disposed of. Load it again');
    return this.#live;
  }

  #meshArrays(): [Float64Array, Float64Array, Uint32Array, Uint32Array, Uint32Array] {
    const { engine, model } = this.#require().workspaces;
    const reply = engine.get('ifc_model_mesh', model);
    return engine.arrays(reply, Float64Array, Float64Array, Uint32Array, Uint32Array, Uint32Array);
  }

  #addShapes(prediction: Prediction<FloatArray>, workspace: Address, runs: Runs): void {
    const { engine } = this.#require().workspaces;
    const inputs = this.info.inputs.length;
    const keys = (['coords', 'corners'] as const).filter((key) => this[key]);
    const results = keys.map((key) => {
      const { values, shape } = this[key]!;
      const all = new Float64Array(runs.count * values.length);
      return (prediction[key] = { values: all, shape: [...runs.shape, ...shape] });
    });
    engine.withMemory(({ copy }) => {
      for (let run = 0; run < runs.count; run++) {
        const x = copy(runs.x.subarray(run * inputs, (run + 1) * inputs));
        const own = engine.arrays(
          engine.call('ifc_shape', workspace, x, inputs),
          Float64Array,
          Float64Array,
        );
        results.forEach(({ values }, k) => values.set(own[k], run * own[k].length));
      }
    });
  }

  #fill(
    workspace: Address,
    runs: Runs,
    label: number,
    piece: number,
    fieldSize: number,
    arrays: FloatArray[],
  ): Extrapolation {
    const { engine } = this.#require().workspaces;
    const Values = arrays[0] instanceof Float64Array ? Float64Array : Float32Array;
    const valueSize = Values.BYTES_PER_ELEMENT;
    const inputs = this.info.inputs.length;
    const extrapolation = {
      runsOutsideInputs: 0,
      beyondFidelities: false,
      pointsOutside: 0,
      runsNearOutliers: 0,
      timesOutside: 0,
    };

    engine.withMemory(({ allocate, copy }) => {
      const x = copy(runs.x);
      const buffers = arrays.map(() => allocate(piece * fieldSize * valueSize));
      const [y, deviation = 0] = buffers;
      for (let first = 0; first < runs.count; first += piece) {
        const count = Math.min(piece, runs.count - first);
        const query = x + first * inputs * runs.x.BYTES_PER_ELEMENT;
        const reply = engine.call(
          'ifc_predict',
          workspace,
          query,
          count,
          inputs,
          label,
          valueSize,
          y,
          deviation,
        );
        const { buffer } = engine;
        const own = extrapolationAt(buffer, reply);
        extrapolation.beyondFidelities = own.beyondFidelities;
        extrapolation.runsOutsideInputs += own.runsOutsideInputs;
        extrapolation.runsNearOutliers += own.runsNearOutliers;
        extrapolation.timesOutside += own.timesOutside;
        extrapolation.pointsOutside = Math.max(extrapolation.pointsOutside, own.pointsOutside);
        arrays.forEach((array, i) =>
          array.set(new Values(buffer, buffers[i], count * fieldSize), first * fieldSize),
        );
      }
    });
    return extrapolation;
  }
}
