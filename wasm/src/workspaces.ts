import { asWhole, flatten, isList, product } from './arrays.js';
import type { Address, Engine } from './engine.js';
import type { ArrayInput, NdArray } from './types.js';

export type PredictEngine = Engine<
  | 'ifc_memory_used'
  | 'ifc_model_load'
  | 'ifc_model_info'
  | 'ifc_model_captions'
  | 'ifc_warnings'
  | 'ifc_is_untrained'
  | 'ifc_model_mesh'
  | 'ifc_workspace'
  | 'ifc_set_times'
  | 'ifc_shape'
  | 'ifc_predict'
>;

/** The nodes to predict at. */
export interface OutputGrid {
  shape: number[];
  coords?: Float64Array;
}

/** Undefined stands for the finest trained grid. */
export function outputGrid(shape?: readonly number[], coords?: ArrayInput): OutputGrid | undefined {
  if (coords !== undefined) {
    if (shape !== undefined) throw new TypeError('Give either shape or coords, not both');
    const nodes = flatten(coords, 'coords');
    if (nodes.shape.length > 2 || nodes.values.length === 0) {
      throw new RangeError(`coords must have the shape [nodes, 1 to 3], but has [${nodes.shape}]`);
    }
    return { shape: [nodes.shape[0]], coords: new Float64Array(nodes.values) };
  }
  if (shape === undefined) return undefined;
  if (!isList(shape)) throw new TypeError('shape must be an array of lengths, such as [128, 128]');
  const lengths = Array.from(shape, (length) => asWhole(length, 'A length in shape', 1));
  asWhole(product(lengths), 'The number of nodes in shape', 1);
  return { shape: lengths };
}

function sameValues(a: ArrayLike<number> = [], b: ArrayLike<number> = []): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

interface Workspace {
  grid?: OutputGrid;
  batch: number;
  derived: boolean;
  timed: boolean;
  handle: Address;
}

// Enough for a dashboard's few views of one model, while a dragged shape cannot pile them up.
const KEPT_WORKSPACES = 4;
// A grid this large takes the place of all the others.
const LARGE_NODES = 2 ** 22;

/** A model in WebAssembly memory, and its workspaces for the grids that were used last. */
export class Workspaces {
  readonly #recent: Workspace[] = [];

  constructor(
    readonly engine: PredictEngine,
    readonly model: Address,
  ) {}

  get(
    grid: OutputGrid | undefined,
    batch: number,
    derived: boolean,
    times: NdArray<Float64Array> | undefined,
  ): Address {
    const timed = !!times;
    const index = this.#recent.findIndex(
      (kept) =>
        kept.batch === batch &&
        kept.derived === derived &&
        kept.timed === timed &&
        !kept.grid === !grid &&
        sameValues(kept.grid?.shape, grid?.shape) &&
        sameValues(kept.grid?.coords, grid?.coords),
    );
    const workspace =
      index < 0
        ? { grid, batch, derived, timed, handle: this.#create(grid, batch, derived) }
        : this.#recent.splice(index, 1)[0];
    this.#recent.push(workspace);
    const { engine } = this;
    if (times) {
      engine.withMemory(({ copy }) =>
        engine.call('ifc_set_times', workspace.handle, copy(times.values), times.values.length),
      );
    }
    return workspace.handle;
  }

  release(): void {
    this.#keepLast(0);
    this.engine.release(this.model);
  }

  #keepLast(count: number): void {
    while (this.#recent.length > count) this.engine.release(this.#recent.shift()!.handle);
  }

  #create(grid: OutputGrid | undefined, batch: number, derived: boolean): Address {
    this.#keepLast(grid && product(grid.shape) > LARGE_NODES ? 0 : KEPT_WORKSPACES - 1);
    return this.engine.withMemory(({ copy }) => {
      const shape = grid ? [copy(Uint32Array.from(grid.shape)), grid.shape.length] : [0, 0];
      const coords = grid?.coords ? [copy(grid.coords), grid.coords.length] : [0, 0];
      return this.engine.call(
        'ifc_workspace',
        this.model,
        batch,
        Number(derived),
        ...shape,
        ...coords,
      );
    });
  }
}
