import type { Caption } from 'ifc-surrogate';
import type { Sensitivity } from 'ifc-surrogate/train';
import type { VNode } from 'preact';

import { withUnit } from '../ui/captions.js';
import { band95, formatNumber, formatWithin } from '../ui/numbers.js';

const mostBars = 12;

const percent = (share: number): string => `${Math.round(100 * share)}%`;

function Bar({ first, total }: { first: number; total: number }): VNode {
  const style = { '--first': `${first}`, '--total': `${Math.max(first, total)}` };
  return <span class="sobol-bar" style={style} />;
}

function Indices({ result, inputs }: { result: Sensitivity; inputs: readonly Caption[] }): VNode {
  const { quantity, first, total, spread, tied, unit } = result;
  const order = [...inputs.keys()]
    .sort((a, b) => Math.max(total[b], first[b]) - Math.max(total[a], first[a]))
    .slice(0, mostBars);
  const within = (value: number): string =>
    withUnit(formatWithin(value, [spread?.lower ?? 0, spread?.upper ?? 0]), unit);
  const tiedTitles = inputs.flatMap(({ name, title }) => (tied.includes(name) ? title : []));
  return (
    <figure class="sobol">
      <figcaption>{quantity || 'The whole field'}</figcaption>
      <dl>
        {order.map((i) => (
          <div>
            <dt>{inputs[i].title}</dt>
            <dd>
              <Bar first={first[i]} total={total[i]} />
              {percent(first[i])} / {percent(total[i])}
            </dd>
          </div>
        ))}
      </dl>
      {inputs.length > mostBars && (
        <small>The other {inputs.length - mostBars} inputs matter less.</small>
      )}
      {tied.length > 0 && (
        <small>
          Constraints tie {tiedTitles.join(', ')} together. The first share of each includes what it
          tells of the others, and the second only what they leave free.
        </small>
      )}
      {spread && (
        <small>
          Its mean is {within(spread.mean)}, and 95% of it lies from {within(spread.lower)} to{' '}
          {within(spread.upper)}. The model's own error is ±{' '}
          {withUnit(formatNumber(band95 * spread.error, 2), unit)} (95%).
        </small>
      )}
    </figure>
  );
}

/** Sobol indices, as a bar for each input. */
export function Sensitivities(props: {
  results: Sensitivity[];
  inputs: readonly Caption[];
}): VNode {
  return (
    <>
      <p class="muted sobol-key">
        Each input's share of the variance over the trained ranges:
        <span>
          <Bar first={1} total={1} /> alone
        </span>
        <span>
          <Bar first={0} total={1} /> with its interactions
        </span>
      </p>
      <div class="columns">
        {props.results.map((result) => (
          <Indices result={result} inputs={props.inputs} />
        ))}
      </div>
    </>
  );
}
