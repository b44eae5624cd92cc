// Both times are the best of a few rounds, since other work can only lengthen one. Browsers round
// their clocks, so a round repeats quick work until it has taken a millisecond.
import type { Model } from 'ifc-surrogate';

const rounds = 4;
const measurable = 1;
/** A solve this long is timed well enough by one run. */
const lengthy = 150;
const mostRepeats = 100;

/** `solve` gives the milliseconds of one more solve. NaN means too quick for the clock. */
export async function timeSolver(solve: () => Promise<number>, first: number): Promise<number> {
  if (first > lengthy) return first;
  let best = Infinity;
  let [total, count] = [0, 0];
  for (let round = 0; round < rounds && count < mostRepeats;) {
    total += await solve();
    count++;
    if (total < measurable) continue;
    best = Math.min(best, total / count);
    [total, count] = [0, 0];
    round++;
  }
  return best < Infinity ? best : total / count || NaN;
}

export function timeSurrogate(model: Model, inputs: number[], mesh: number): number {
  const shape = [mesh, mesh];
  const options = { mesh, shape, out: model.predict(inputs, { mesh, shape }).values };
  let best = Infinity;
  for (let round = 0; round < rounds; round++) {
    const start = performance.now();
    let count = 0;
    do {
      // New inputs each time, so that nothing can be reused.
      const nudge = 1 + 1e-9 * ++count;
      model.predict(
        inputs.map((value) => value * nudge),
        options,
      );
    } while (performance.now() - start < measurable);
    best = Math.min(best, (performance.now() - start) / count);
  }
  return best;
}
