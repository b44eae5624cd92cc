import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

let groups = 0;

interface Props<Value> {
  name: string;
  options: readonly (readonly [value: Value, label: string])[];
  value: Value;
  onChoose: (value: Value) => void;
  /** Shows the name too. */
  titled?: boolean;
}

/** One choice among a few, as a row of radio buttons. */
export function Choice<Value extends string>(props: Props<Value>): VNode {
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
