import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { useSteady } from './steady.js';

let groups = 0;

interface Props<Value> {
  name: string;
  options: readonly (readonly [value: Value, label: string])[];
  value: Value;
  onChoose: (value: Value) => void;
  /** Shows the name too. */
  titled?: boolean;
}

function ChoiceView<Value extends string>(props: Props<Value>): VNode {
  const [group] = useState(() => `choice-${groups++}`);
  return (
    <div class="choice" part="choice" role="radiogroup" aria-label={props.name}>
      {props.titled && <div class="title">{props.name}</div>}
      {props.options.map(([value, label]) => (
        <label key={value}>
          <input
            type="radio"
            name={group}
            value={value}
            checked={value === props.value}
            onInput={() => props.onChoose(value)}
          />
          <span>{label}</span>
        </label>
      ))}
    </div>
  );
}

/** One choice among a few, as a row of radio buttons. */
export const Choice = <Value extends string>(props: Props<Value>): VNode =>
  useSteady(ChoiceView<Value>, props);
