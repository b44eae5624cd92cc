import { load, type Model } from 'ifc-surrogate';

interface Lease {
  model: Promise<Model>;
  release(): void;
}

const entries = new Map<string, { model: Promise<Model>; users: number; stop: AbortController }>();

/** Elements with one `src` share one download and one model, which goes when the last lets go. */
function leaseModel(src: string): Lease {
  const key = `${document.baseURI} ${src}`;
  const stop = new AbortController();
  const entry = entries.get(key) ?? { model: load(src, { signal: stop.signal }), users: 0, stop };
  const forget = (): void => {
    if (entries.get(key) === entry) entries.delete(key);
  };
  entries.set(key, entry);
  entry.users++;
  entry.model.catch(forget);
  return {
    model: entry.model,
    release() {
      if (--entry.users > 0) return;
      forget();
      entry.stop.abort();
      entry.model.then((model) => model.dispose(), forget);
    },
  };
}

/** The model of one element's `src`, or why there is none. */
export class ModelSource {
  #own: { src: string; lease: Lease; model?: Model; error?: unknown } | undefined;

  constructor(readonly onSettled: () => void) {}

  get model(): Model | undefined {
    return this.#own?.model;
  }

  get error(): unknown {
    return this.#own?.error;
  }

  use(src: string | undefined): void {
    if (src === this.#own?.src) return;
    this.#own?.lease.release();
    this.#own = src ? { src, lease: leaseModel(src) } : undefined;
    const own = this.#own;
    void own?.lease.model
      .then(
        (model) => (own.model = model),
        (error: unknown) => (own.error = error),
      )
      .then(this.onSettled);
  }

  /** The next use then tries again. */
  forgetFailure(): void {
    if (this.error) this.use(undefined);
  }
}
