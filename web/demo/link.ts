/** One setting of a link each. */
export type Entries = [name: string, text: string][];

/** Reads a link's settings, and gathers a line on each that cannot be used. */
export class LinkReader {
  readonly #link: URLSearchParams;
  readonly #read = new Set<string>();
  readonly #faults: string[] = [];

  constructor(link: URLSearchParams) {
    this.#link = link;
  }

  /** `parse` gives undefined for a text that is not `wanted`. */
  all<Value>(name: string, wanted: string, parse: (text: string) => Value | undefined): Value[] {
    this.#read.add(name);
    return this.#link.getAll(name).flatMap((text) => {
      const value = parse(text);
      if (value === undefined)
        this.#faults.push(`${name}=${text.slice(0, 60)}: it must be ${wanted}`);
      return value === undefined ? [] : [value];
    });
  }

  one<Value>(
    name: string,
    wanted: string,
    parse: (text: string) => Value | undefined,
  ): Value | undefined {
    return this.all(name, wanted, parse).at(-1);
  }

  texts(name: string): string[] {
    return this.all(name, '', (text) => text);
  }

  word<Word extends string>(name: string, words: readonly Word[]): Word | undefined {
    return this.one(name, `one of ${words.join(', ')}`, (text) =>
      words.find((own) => own === text),
    );
  }

  flag(name: string, usual = false): boolean {
    return (this.word(name, ['0', '1']) ?? (usual ? '1' : '0')) === '1';
  }

  whole(name: string, low: number, high: number): number | undefined {
    return this.one(name, `a whole number from ${low} to ${high}`, (text) =>
      isWhole(numberOf(text), low, high) ? numberOf(text) : undefined,
    );
  }

  /** Takes all that has not been read. */
  rest(): Record<string, string> {
    const rest = [...this.#link].filter(([name]) => !this.#read.has(name));
    for (const [name] of rest) this.#read.add(name);
    return Object.fromEntries(rest);
  }

  faults(): string[] {
    const unknown = Object.keys(this.rest());
    return [
      ...this.#faults,
      ...unknown.map((name) => `${name.slice(0, 60)}: there is no such setting`),
    ];
  }
}

export const numberOf = (text: string): number => Number(text.trim() || NaN);

export const isWhole = (value: number, low: number, high: number): boolean =>
  Number.isInteger(value) && value >= low && value <= high;

/** Leaves out what is false or undefined. A list of texts gives an entry for each. */
export function entriesOf(
  settings: Record<string, string | number | boolean | undefined | readonly string[]>,
): Entries {
  return Object.entries(settings).flatMap(([name, value]) =>
    [value ?? false]
      .flat()
      .filter((own) => own !== false)
      .map((own): Entries[0] => [name, own === true ? '1' : `${own}`]),
  );
}
