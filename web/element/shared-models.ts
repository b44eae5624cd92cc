import { load, type Model } from 'ifc-surrogate';

export interface Lease {
  model: Promise<Model>;
  release(): void;
}

const entries = new Map<string, { model: Promise<Model>; users: number; stop: AbortController }>();

/** Elements with one `src` share one download and one model, which goes when the last lets go. */
export function leaseModel(src: string): Lease {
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
