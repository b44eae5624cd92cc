import type { Model } from 'ifc-surrogate';
import type { Analysis } from 'ifc-surrogate/analysis';

import { messageOf } from '../ui/dom.js';
import type { Figure } from '../ui/tile.js';
import type { Result } from './result.js';

export interface Quantities {
  figures: Figure[];
  /** Of their probes. */
  pointsOutside: number;
  problem?: { cause: string; ofLoading: boolean };
}

/** Works out the numbers beside the plot. Their code is fetched when the first is asked for. */
export class QuantitySource {
  #source: { model: Model; analysis?: Analysis; problem?: unknown } | undefined;

  constructor(readonly onReady: () => void) {}

  /** Undefined lets the last model go. */
  use(model: Model | undefined): void {
    if (model === this.#source?.model) return;
    this.#source?.analysis?.dispose();
    const source = (this.#source = model && { model });
    if (!source) return;
    void import('ifc-surrogate/analysis')
      .then(({ analyse }) => analyse(source.model))
      .then(
        (analysis) =>
          source === this.#source ? Object.assign(source, { analysis }) : analysis.dispose(),
        (problem: unknown) => Object.assign(source, { problem }),
      )
      .then(this.onReady);
  }

  of({ settings: { quantities, inputs, label, time } }: Result): Quantities {
    const { analysis, problem } = this.#source ?? {};
    const none = { figures: [], pointsOutside: 0 };
    if (problem) return { ...none, problem: { cause: messageOf(problem), ofLoading: true } };
    if (!analysis)
      return {
        ...none,
        figures: quantities.map((title) => ({ title, unit: '', value: NaN, std: NaN })),
      };
    try {
      const found = analysis.quantities(quantities, inputs, { label, time, std: true });
      const figures = found.captions.map(({ title, unit }, i) => ({
        title,
        unit,
        value: found.values[i],
        std: found.std?.[i],
      }));
      return { figures, pointsOutside: found.extrapolation.pointsOutside };
    } catch (error) {
      return { ...none, problem: { cause: messageOf(error), ofLoading: false } };
    }
  }
}
