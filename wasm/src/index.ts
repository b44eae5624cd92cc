import packed from 'predict.wasm';
import { startEngine } from './engine.js';
import { WasmModel } from './model.js';
import { readModelFile } from './source.js';
import type { Cancellable, Model, ModelSource } from './types.js';
import type { PredictEngine } from './workspaces.js';

export type * from './types.js';

let starting: Promise<PredictEngine> | undefined;
let running: PredictEngine | undefined;

/** Reads a model file, as written by `ifc train` or `model.save()`. */
export async function load(source: ModelSource, { signal }: Cancellable = {}): Promise<Model> {
  starting ??= startEngine(packed);
  const [engine, { bytes, name }] = await Promise.all([starting, readModelFile(source, signal)]);
  running = engine;
  signal?.throwIfAborted();
  try {
    return new WasmModel(engine, bytes);
  } catch (error) {
    if (name && error instanceof Error)
      throw new Error(`${name}: ${error.message}`, { cause: error });
    throw error;
  }
}

/** The bytes of the WebAssembly memory that all models share. `reserved` never shrinks. */
export function memoryUsage(): { used: number; reserved: number } {
  return { used: running?.get('ifc_memory_used') ?? 0, reserved: running?.buffer.byteLength ?? 0 };
}
