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
  /** The items so far of each array and object that is being written. */
  const open: [Token, unknown[]][] = [];
  let written = new Uint8Array();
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
    ifc_put_token(token: Token, number: number, text: number): number {
      if (token === Token.Array || token === Token.Object) return open.push([token, []]);
      let value: unknown = [null, false, true, number][token];
      if (token === Token.Text)
        value = new TextDecoder().decode(new Uint8Array(memory(), text >>> 0, number));
      if (token === Token.End) {
        const [kind, items] = open.pop()!;
        const pairs = items.flatMap((key, i) => (i % 2 ? [] : [[key, items[i + 1]]]));
        value = kind === Token.Array ? items : Object.fromEntries(pairs);
      }
      return (
        open.at(-1)?.[1].push(value) ??
        (written = new TextEncoder().encode(JSON.stringify(value))).length
      );
    },
    ifc_take_json: (text: number): void => new Uint8Array(memory()).set(written, text >>> 0),
  };
}
