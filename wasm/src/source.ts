import { describe } from './arrays.js';
import { bytesOf } from './engine.js';
import type { ModelSource } from './types.js';

/** One of Node's modules, or undefined in a page. Bundlers would try to follow an import. */
export const nodeModule: NodeJS.Process['getBuiltinModule'] | undefined =
  globalThis.process?.getBuiltinModule;

export interface ModelFile {
  bytes: Uint8Array;
  /** For messages. */
  name?: string;
}

async function readResponse(response: Response): Promise<ModelFile> {
  const name = response.url || 'The response';
  if (!response.ok)
    throw new Error(`${name}: the server answered ${response.status}; check the URL`);
  const bytes = bytesOf(await response.arrayBuffer());
  // Development servers answer any unknown path with their index page.
  if (/^\s*<(!doctype|html)/i.test(new TextDecoder().decode(bytes.subarray(0, 64)))) {
    throw new Error(`${name}: the server sent a web page, not a model file; check the URL`);
  }
  return { bytes, name };
}

async function readUrl(url: string | URL, signal?: AbortSignal): Promise<ModelFile> {
  const name = String(url);
  const files = nodeModule?.('node:fs/promises');
  if (files && !globalThis.location && !/^(https?|data|blob):/i.test(name)) {
    const path = name.startsWith('file:') ? new URL(name) : name;
    return { bytes: bytesOf(await files.readFile(path, { signal })), name };
  }
  const response = await fetch(url, { signal }).catch((cause: unknown) => {
    signal?.throwIfAborted();
    const cure = 'check the URL and the network, and that another origin allows CORS';
    throw new Error(`${name}: could not be fetched; ${cure}`, { cause });
  });
  return readResponse(response);
}

/** The bytes are a copy that nobody else can change. */
export async function readModelFile(source: ModelSource, signal?: AbortSignal): Promise<ModelFile> {
  if (typeof source === 'string' || source instanceof URL) return readUrl(source, signal);
  if (source instanceof Response) return readResponse(source);
  if (source instanceof Blob) {
    return { bytes: bytesOf(await source.arrayBuffer()), name: (source as File).name };
  }
  if (typeof source?.byteLength === 'number') return { bytes: bytesOf(source).slice() };
  throw new TypeError(`load needs a URL, bytes, a File or a Response, but got ${describe(source)}`);
}
