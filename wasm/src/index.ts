import packed from 'predict.wasm';
import { startEngine } from './engine.js';
import { WasmModel } from './model.js';
import { readModelFile } from './source.js';
import type { Cancellable, Model, ModelSource } from './types.js';
import type { PredictEngine } from './workspaces.js';

export type * from './types.js';

let steady: Promise<PredictEngine> | undefined;
let transient: Promise<PredictEngine> | undefined;
const running = new Set<PredictEngine>();

async function open(file: Uint8Array, engine: PredictEngine): Promise<Model> {
  running.add(engine);
  try {
    return new WasmModel(engine, file);
  } catch (error) {
    // A page without series is spared their code.
    if (!`${error}`.endsWith('needs the full module')) throw error;
  }
  const { default: full } = await import('./transient.js').catch((cause: unknown) => {
    throw new Error('A model of series needs transient.js, beside index.js', { cause });
  });
  return open(file, await (transient ??= startEngine(full)));
}

/** Reads a model file, as written by `ifc train` or `model.save()`. */
export async function load(source: ModelSource, { signal }: Cancellable = {}): Promise<Model> {
  steady ??= startEngine(packed);
  const [engine, { bytes, name }] = await Promise.all([steady, readModelFile(source, signal)]);
  signal?.throwIfAborted();
  return open(bytes, engine).catch((error: Error) => {
    throw name ? new Error(`${name}: ${error.message}`, { cause: error }) : error;
  });
}

/** The bytes of the WebAssembly memory that all models share. `reserved` never shrinks. */
export function memoryUsage(): { used: number; reserved: number } {
  const usage = { used: 0, reserved: 0 };
  for (const engine of running) {
    usage.used += engine.get('ifc_memory_used');
    usage.reserved += engine.buffer.byteLength;
  }
  return usage;
}
