/** What wasm/abi/host_json.cpp imports. */

enum Token {
  Null,
  No,
  Yes,
  Number,
  Text,
  Array,
  Object,
  End,
}

export function hostJson(memory: () => ArrayBufferLike): WebAssembly.ModuleImports {
  /** The next is last, and `undefined` ends an array or an object. */
  const pending: unknown[] = [];
  return {
    ifc_open_json(text: number, size: number): void {
      pending.length = 0;
      try {
        const bytes = new Uint8Array(memory(), text >>> 0, size);
        pending.push(JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes)));
      } catch {
        pending.push(null);
      }
    },
    ifc_next_token(numberPlace: number, textPlace: number): Token {
      const value = pending.pop();
      const number = new Float64Array(memory(), numberPlace >>> 0, 1);
      if (typeof value === 'string') {
        const bytes = new Uint8Array(memory(), textPlace >>> 0);
        number[0] = new TextEncoder().encodeInto(value, bytes).written;
        return Token.Text;
      }
      if (value && typeof value === 'object') {
        const isArray = Array.isArray(value);
        pending.push(undefined);
        for (const item of (isArray ? value : Object.entries(value).flat()).reverse())
          pending.push(item);
        return isArray ? Token.Array : Token.Object;
      }
      if (typeof value === 'boolean') return value ? Token.Yes : Token.No;
      if (value === undefined) return Token.End;
      number[0] = value as number;
      return Number.isFinite(value) ? Token.Number : Token.Null;
    },
  };
}
