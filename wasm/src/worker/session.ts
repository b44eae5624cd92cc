import { product } from '../arrays.js';
import type { Address, Arena, Engine } from '../engine.js';
import type { Cells, FlatDataset } from '../train-types.js';
import type { FloatArray, NdArray } from '../types.js';
import { expandArchives } from './archives.js';
import type { DataRequest, JobEvent, RawDataset, RawFile, RawLevel } from './messages.js';

type Functions<Group extends string, Names extends string> = `ifc_${Group}_${Names}`;
export type TrainFunction =
  | Functions<
      'dataset',
      'read' | 'make' | 'drop_nonfinite' | 'check' | 'stack' | 'arrays' | 'runs' | 'leave_out'
    >
  | Functions<'trainer', 'step' | 'progress' | 'file'>
  | Functions<'validator', 'step' | 'progress' | 'result'>
  | Functions<'file', 'data' | 'size'>
  | `ifc_${'find_datasets' | 'trainer' | 'validator' | 'evaluate' | 'training_difference' | 'pack' | 'sensitivity' | 'plan' | 'suggest' | 'tasks' | 'task' | 'simulate' | 'study'}`;

interface ArrayPlace {
  address: Address;
  valueSize: number;
  shape: number[];
}

function mapCells<From, To>(
  { types, nodes, ends }: Record<keyof Cells, From>,
  convert: (array: From) => To,
): Record<keyof Cells, To> {
  return { types: convert(types), nodes: convert(nodes), ends: convert(ends) };
}

function mapRegion<From>(
  { name, sides, cells }: RawLevel<unknown, From>['regions'][number],
  convert: (array: From) => unknown,
): object {
  return { name, sides: mapCells(sides, convert), cells: convert(cells) };
}

/** Puts the files in WebAssembly memory, and says in JSON where. */
export function placesOf(files: RawFile[], copy: Arena['copy']): string {
  return JSON.stringify(
    expandArchives(files).map(({ name, bytes }) => ({
      name,
      address: copy(bytes),
      size: bytes.length,
    })),
  );
}

// Often enough for a smooth progress bar.
const PROGRESS_MILLISECONDS = 30;

/** What one job holds in WebAssembly memory, and its line to the page. */
export class Session {
  readonly #handles = new Set<Address>();
  #lastProgress = -Infinity;

  constructor(
    readonly engine: Engine<TrainFunction>,
    readonly emit: (event: JobEvent) => void,
  ) {}

  /** Calls a function that gives a handle, which lasts until it is released or the job ends. */
  open(name: TrainFunction, ...parameters: (number | string)[]): Address {
    const handle = this.engine.withMemory(({ text }) =>
      this.engine.call(name, ...parameters.map((p) => (typeof p === 'string' ? text(p) : p))),
    );
    this.#handles.add(handle);
    return handle;
  }

  release(handle: Address): void {
    this.#handles.delete(handle);
    this.engine.release(handle);
  }

  end(): void {
    for (const handle of [...this.#handles].reverse()) this.release(handle);
  }

  progressIsDue(): boolean {
    const now = performance.now();
    if (now - this.#lastProgress < PROGRESS_MILLISECONDS) return false;
    this.#lastProgress = now;
    return true;
  }

  /**
   * Empties the request's files or levels, so that a long fit does not hold them. A test set's
   * columns take their roles from its `model`.
   */
  readDataset(request: DataRequest, model?: Uint8Array): Address {
    const dataset = this.engine.withMemory(({ copy }) => {
      if ('arrays' in request) return this.#makeDataset(request.arrays, copy);
      const places = placesOf(request.files.splice(0), copy);
      const modelFile = model ? [copy(model), model.length] : [0, 0];
      return this.open('ifc_dataset_read', places, request.entry, ...modelFile);
    });
    if (request.leaveOut.length > 0) {
      this.engine.withMemory(({ text }) =>
        this.engine.call('ifc_dataset_leave_out', dataset, text(JSON.stringify(request.leaveOut))),
      );
    }
    if (request.dropNonfinite) this.warn('ifc_dataset_drop_nonfinite', dataset);
    return dataset;
  }

  warn(name: 'ifc_dataset_drop_nonfinite' | 'ifc_dataset_check', dataset: Address): void {
    for (const warning of this.engine.json<string[]>(name, dataset)) this.emit({ warning });
  }

  copyDataset(dataset: Address): FlatDataset {
    const { notes, bounds, captions, trust, timeUnit, ranges, where, pending, failed, ...reply } =
      this.engine.json<RawDataset<ArrayPlace, ArrayPlace>>(
        'ifc_dataset_arrays',
        dataset,
        this.open('ifc_dataset_stack', dataset),
      );
    const copyNumbers = ({ address, shape }: ArrayPlace): Uint32Array =>
      new Uint32Array(this.engine.buffer, address, shape[0]).slice();
    const levels = reply.levels.map(
      ({
        fidelityKind,
        labels,
        x,
        y,
        times,
        coords,
        cells,
        cellCentred,
        regions,
        extent,
        axes,
        fixedCoords,
      }) => ({
        [fidelityKind]: labels[0],
        x: this.#copyArray(x),
        y: this.#copyArray(y),
        ...(times && { times: this.#copyArray(times) }),
        ...(coords && { coords: this.#copyArray(coords) }),
        ...(cells && { cells: mapCells(cells, copyNumbers) }),
        ...(cellCentred && { cellCentred }),
        ...(regions.length > 0 && {
          regions: regions.map((region) => mapRegion(region, copyNumbers)),
        }),
        ...(extent.length > 0 && { extent }),
        ...(axes.length > 0 && { axes }),
        ...(fixedCoords.length > 0 && { fixedCoords }),
      }),
    );
    const limits = Object.fromEntries(
      bounds.map(({ channel, low, high }) => [channel, [low, high]]),
    );
    const stated = (key: string, part: 'unit' | 'title'): object => {
      const entries = captions.filter((own) => own[part]).map((own) => [own.name, own[part]]);
      return entries.length > 0 ? { [key]: Object.fromEntries(entries) } : {};
    };
    return {
      ...reply,
      ...stated('units', 'unit'),
      ...stated('titles', 'title'),
      levels,
      ...(bounds.length > 0 && { bounds: limits[''] ?? limits }),
      ...(timeUnit && { timeUnit }),
      ...Object.fromEntries(
        Object.entries({ trust, notes, ranges, where, pending, failed }).filter(
          ([, list]) => list?.length,
        ),
      ),
    } as FlatDataset;
  }

  /** Calls a function that gives a file, and takes its bytes. */
  takeFile(...call: Parameters<Session['open']>): Uint8Array<ArrayBuffer> {
    const file = this.open(...call);
    const start = this.engine.get('ifc_file_data', file);
    const bytes = this.engine.buffer.slice(start, start + this.engine.get('ifc_file_size', file));
    this.release(file);
    return new Uint8Array(bytes);
  }

  #makeDataset({ timeUnit, ...arrays }: RawDataset, copy: Arena['copy']): Address {
    const place = ({ values, shape }: NdArray<FloatArray | Uint32Array>): object => ({
      address: copy(values),
      value_size: values.BYTES_PER_ELEMENT,
      shape,
    });
    const placeNumbers = (values: Uint32Array): object => place({ values, shape: [values.length] });
    const levels = arrays.levels.splice(0).map((level) => ({
      fidelity_kind: level.fidelityKind,
      labels: level.labels,
      x: place(level.x),
      y: place(level.y),
      times: level.times && place(level.times),
      coords: level.coords && place(level.coords),
      cells: level.cells && mapCells(level.cells, placeNumbers),
      regions: level.regions.map((region) => mapRegion(region, placeNumbers)),
      cell_table: level.cellTable && place(level.cellTable),
      cell_centred: level.cellCentred,
      extent: level.extent,
      axes: level.axes,
      fixed_coords: level.fixedCoords,
    }));
    return this.open(
      'ifc_dataset_make',
      JSON.stringify({ ...arrays, time_unit: timeUnit, levels }),
    );
  }

  #copyArray({ address, valueSize, shape }: ArrayPlace): NdArray<FloatArray> {
    const Values = valueSize === Float32Array.BYTES_PER_ELEMENT ? Float32Array : Float64Array;
    return { values: new Values(this.engine.buffer, address, product(shape)).slice(), shape };
  }
}
