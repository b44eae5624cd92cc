/** Browsers refuse more than about ten changes of address a second. */
const pause = 120;

/** The part of a link after its #, as short as it can be read back. */
export function hashOf(entries: Iterable<readonly [string, string]>): string {
  const text = (part: string): string =>
    encodeURIComponent(part).replace(/%(2C|2F|3A|3B)/g, decodeURIComponent);
  return `#${[...entries].map((entry) => entry.map(text).join('=')).join('&')}`;
}

export const linkEntries = (): URLSearchParams => new URLSearchParams(location.hash.slice(1));

/** Keeps the address bar and a page's state in step, so that Back undoes a change. */
export class Address {
  #waiting: { hash: string; undoable: boolean } | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** `onVisit` hears of each link that the person follows or goes back to. */
  constructor(onVisit: (link: URLSearchParams) => void) {
    addEventListener('popstate', () => {
      this.#waiting = undefined;
      onVisit(linkEntries());
    });
  }

  /** A change that is not `undoable` joins the last one. */
  write(hash: string, undoable = true): void {
    this.#waiting = { hash, undoable: undoable || !!this.#waiting?.undoable };
    if (this.#timer === undefined) this.#flush();
  }

  #flush(): void {
    const waiting = this.#waiting;
    this.#waiting = this.#timer = undefined;
    if (!waiting || waiting.hash === (location.hash || '#')) return;
    history[waiting.undoable ? 'pushState' : 'replaceState'](null, '', waiting.hash);
    this.#timer = setTimeout(() => this.#flush(), pause);
  }
}
