import { hostJson } from './host-json.js';

/** An offset into WebAssembly memory; 0 is null. */
export type Address = number;
type Abi = Record<string, (...parameters: number[]) => number>;

/** A running WebAssembly module. wasm/abi/boundary.hpp has the conventions of its functions. */
export class Engine<Name extends string> {
  readonly #abi: Abi;
  readonly #memory: WebAssembly.Memory;

  constructor({ exports }: WebAssembly.Instance) {
    this.#abi = exports as Abi;
    this.#memory = exports.memory as WebAssembly.Memory;
    this.#abi._initialize();
  }

  /** Growing the memory detaches it, so no view of it may outlive the next call. */
  get buffer(): ArrayBuffer {
    return this.#memory.buffer;
  }

  /** Calls a function that cannot fail. */
  get(name: Name, ...parameters: number[]): number {
    return this.#abi[name](...parameters) >>> 0;
  }

  /** Calls a function, and throws its message if it fails. */
  call(name: Name, ...parameters: number[]): number {
    return this.#check(this.#abi[name](...parameters));
  }

  /** Calls a function that answers in JSON, and puts its keys in camel case. */
  json<Reply>(name: Name, ...parameters: number[]): Reply {
    return camelCased(JSON.parse(this.text(this.call(name, ...parameters)))) as Reply;
  }

  /** The place of each wanted name among the keys, by the core's rules for names. */
  findNames(wanted: readonly string[], keys: readonly string[]): (number | null)[] {
    return this.withMemory(({ text }) => {
      const lists = [wanted, keys].map((names) => text(JSON.stringify(names)));
      return JSON.parse(this.text(this.#check(this.#abi.ifc_find_names(...lists))));
    });
  }

  text(address: Address): string {
    const bytes = new Uint8Array(this.buffer, address);
    return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
  }

  /** The arrays of a reply that lists their addresses and lengths. They last until the next call. */
  arrays<Types extends (typeof Uint32Array | typeof Float64Array)[]>(
    reply: Address,
    ...types: Types
  ): { [K in keyof Types]: Types[K] extends typeof Uint32Array ? Uint32Array : Float64Array } {
    const places = new Uint32Array(this.buffer, reply, 2 * types.length);
    const views = types.map(
      (Type, k) => new (Type as typeof Uint32Array)(this.buffer, places[2 * k], places[2 * k + 1]),
    );
    return views as never;
  }

  release(handle: Address): void {
    this.#abi.ifc_release(handle);
  }

  /** Lends `body` memory that is freed when it returns. */
  withMemory<Result>(body: (memory: Arena) => Result): Result {
    const blocks: Address[] = [];
    const allocate = (size: number): Address => {
      // A size that does not fit in 32 bits must fail, not wrap around.
      const address = this.#check(this.#abi.ifc_allocate(Math.min(size, 2 ** 32 - 1)));
      blocks.push(address);
      return address;
    };
    const copy = (values: ArrayBufferView): Address => {
      const address = allocate(values.byteLength);
      new Uint8Array(this.buffer).set(bytesOf(values), address);
      return address;
    };
    const text = (value: string): Address => copy(new TextEncoder().encode(`${value}\0`));
    try {
      return body({ allocate, copy, text });
    } finally {
      for (const address of blocks) this.#abi.ifc_free(address);
    }
  }

  #check(result: number): number {
    if (result === 0) throw new Error(this.text(this.#abi.ifc_error() >>> 0));
    return result >>> 0;
  }
}

export interface Arena {
  allocate(size: number): Address;
  copy(values: ArrayBufferView): Address;
  text(value: string): Address;
}

export function bytesOf(data: ArrayBuffer | ArrayBufferView): Uint8Array {
  return ArrayBuffer.isView(data)
    ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
    : new Uint8Array(data);
}

export function camelCased(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(camelCased);
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([key, member]) => [
    key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()),
    camelCased(member),
  ]);
  return Object.fromEntries(entries);
}

/** `packed` is gzipped, and in base64. */
async function compile(packed: string): Promise<WebAssembly.Module> {
  try {
    const text = atob(packed);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
    return await WebAssembly.compile(await new Response(stream).arrayBuffer());
  } catch (cause) {
    throw new Error(
      'Could not start WebAssembly. It needs a browser with WebAssembly SIMD and exceptions, and ' +
        `'wasm-unsafe-eval' in the script-src of a Content Security Policy (${cause})`,
      { cause },
    );
  }
}

// WASI's ENOSYS: the C library then starts with no environment variables.
const NOT_SUPPORTED = 52;

export async function startEngine<Name extends string>(
  packed: string,
  callbacks: Record<string, (...parameters: number[]) => unknown> = {},
): Promise<Engine<Name>> {
  const module = await compile(packed);
  const known = {
    emscripten_notify_memory_growth() {},
    environ_sizes_get: () => NOT_SUPPORTED,
    ...hostJson(() => engine.buffer),
    ifc_write_number: (place: Address, value: number): number =>
      new TextEncoder().encodeInto(
        `${+value.toPrecision(6)}\0`,
        new Uint8Array(engine.buffer, place >>> 0),
      ).written - 1,
    ...callbacks,
  } as WebAssembly.ModuleImports;
  const imports: WebAssembly.Imports = {};
  // The core uses no files or clocks: the C library calls its other imports only as it aborts.
  for (const { module: group, name } of WebAssembly.Module.imports(module)) {
    (imports[group] ??= {})[name] =
      known[name] ??
      // JS_MATH in wasm/CMakeLists.txt: JS_pow is Math.pow.
      Reflect.get(Math, name.replace(/.*_/, '')) ??
      (() => {
        throw new WebAssembly.RuntimeError(`ifc-surrogate stopped on an internal fault (${name})`);
      });
  }
  const engine = new Engine<Name>(await WebAssembly.instantiate(module, imports));
  return engine;
}
