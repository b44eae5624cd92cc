/** Keeps the last result, for as long as the arguments stay the same. */
export function lastOf<Given extends unknown[], Result>(
  work: (...given: Given) => Result,
): typeof work {
  let last: { given: Given; result: Result } | undefined;
  return (...given) => {
    if (!last || given.some((part, i) => part !== last?.given[i]))
      last = { given, result: work(...given) };
    return last.result;
  };
}

/** Keeps the last result, for as long as the plain data that it is made from stay equal. */
export function lastFor<Result>(): (data: unknown, work: () => Result) => Result {
  let last: { key: string; result: Result } | undefined;
  return (data, work) => {
    const key = JSON.stringify(data);
    if (last?.key !== key) last = { key, result: work() };
    return last.result;
  };
}

/** Keeps a result for as long as the array that it came from lives. */
export function remembered<Key extends object, Rest extends unknown[], Result>(
  work: (key: Key, ...rest: Rest) => Result,
): typeof work {
  const results = new WeakMap<Key, Result>();
  return (key, ...rest) => {
    if (!results.has(key)) results.set(key, work(key, ...rest));
    return results.get(key) as Result;
  };
}
