import { signal, type Signal } from '@preact/signals';

/** Work as it stands. With neither a value nor an error, it is under way. */
export interface Job<Value, News = never> {
  value?: Value;
  error?: unknown;
  news?: News;
  retry(): void;
}

export interface Context<News = never> {
  signal: AbortSignal;
  tell(news: News): void;
}

export const isBusy = (job: Job<unknown, unknown> | undefined | false): boolean =>
  !!job && !('value' in job) && !('error' in job);

/** So many finished jobs of each kind are kept, so that Back need not wait. */
const kept = 12;

const identities = new WeakMap<object, number>();
let lastIdentity = 0;

function identityOf(thing: object): number {
  if (!identities.has(thing)) identities.set(thing, ++lastIdentity);
  return identities.get(thing) as number;
}

/**
 * Makes slow work a function of the state. It runs for as long as something on the page reads its
 * result, and so can never deliver one for a state that has gone. Two calls are the same job if
 * their `settings` are equal and their `things` are identical.
 */
export function jobs<Settings, Things extends object[], Value, News = never>(
  work: (context: Context<News>, settings: Settings, ...things: Things) => Promise<Value>,
): (settings: Settings, ...things: Things) => Job<Value, News> {
  const all = new Map<string, Signal<Job<Value, News>>>();
  const resting = new Set<string>();

  function make(key: string, settings: Settings, things: Things): Signal<Job<Value, News>> {
    let stop: AbortController | undefined;
    let restTimer: ReturnType<typeof setTimeout> | undefined;
    const start = (): void => {
      stop?.abort();
      const { signal } = (stop = new AbortController());
      const set = (parts: Partial<Job<Value, News>>): void => {
        if (!signal.aborted) state.value = { ...parts, retry };
      };
      Promise.resolve()
        .then(() => work({ signal, tell: (news) => set({ news }) }, settings, ...things))
        .then(
          (value) => set({ value }),
          (error: unknown) => set({ error }),
        );
    };
    const retry = (): void => {
      state.value = { retry };
      start();
    };
    const rest = (): void => {
      stop?.abort();
      if ('value' in state.peek()) resting.add(key);
      else all.delete(key);
      for (const old of [...resting].slice(0, -kept)) {
        resting.delete(old);
        all.delete(old);
      }
    };
    const state: Signal<Job<Value, News>> = signal(
      { retry },
      {
        watched() {
          clearTimeout(restTimer);
          resting.delete(key);
          if (!stop) start();
        },
        // One part of the page may let go just before another takes hold.
        unwatched: () => void (restTimer = setTimeout(rest)),
      },
    );
    return state;
  }

  return (settings, ...things) => {
    const key = JSON.stringify([settings, things.map(identityOf)]);
    if (!all.has(key)) all.set(key, make(key, settings, things));
    return (all.get(key) as Signal<Job<Value, News>>).value;
  };
}
