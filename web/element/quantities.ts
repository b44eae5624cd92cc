import type { Model } from 'ifc-surrogate';
import type { Analysis } from 'ifc-surrogate/analysis';

import { scalarTile } from '../plot/field-plot.js';
import { fill, html, messageOf } from '../ui/dom.js';
import type { Result } from './result.js';

/** Live numbers beside the plot. Their code is fetched when the first is asked for. */
export class QuantityTiles {
  readonly root = html('div', { class: 'scalars quantities', part: 'quantities', hidden: true });
  #source: { model: Model; analysis?: Analysis; problem?: unknown } | undefined;
  #result: Result | undefined;

  show(result: Result | undefined): void {
    const wanted = result?.settings.quantities.length ? result : undefined;
    this.#result = wanted;
    this.root.hidden = !wanted;
    if (wanted?.model !== this.#source?.model) this.#use(wanted?.model);
    if (!wanted || !this.#source) return;
    const { quantities, inputs, label, time } = wanted.settings;
    try {
      if (this.#source.problem) throw this.#source.problem;
      const {
        values,
        std,
        names = quantities,
      } = this.#source.analysis?.quantities(quantities, inputs, { label, time, std: true }) ?? {};
      fill(this.root, ...names.map((name, i) => scalarTile(name, values?.[i] ?? NaN, std?.[i])));
    } catch (error) {
      fill(this.root, html('div', { class: 'scalar', role: 'status' }, messageOf(error)));
    }
  }

  #use(model: Model | undefined): void {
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
      .then(() => source === this.#source && this.show(this.#result));
  }
}
