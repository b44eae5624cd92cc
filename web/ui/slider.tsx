import type { VNode } from 'preact';

import { thin, widthOf } from './axes.js';
import { NumberBox } from './number-box.js';
import { clamp, formatNumber, formatWithin } from './numbers.js';
import { useSize } from './size.js';
import { useSteady } from './steady.js';
import { positions, Track, type TrackOptions } from './track.js';

interface Props extends TrackOptions {
  name: string;
  value: number;
  /** Marks the value as one outside the training data. */
  flagged?: boolean | undefined;
  /** Says why a typed value cannot be used, if it cannot. */
  refuse?: (value: number) => string | undefined;
  /** `done` is true once the person has let go or finished typing. */
  onInput: (value: number, done: boolean) => void;
}

/** The marks stop this many pixels short of each end, as the thumb's centre does. */
const thumbRadius = 8;
const keySteps: Partial<Record<string, number>> = {
  ArrowLeft: -10,
  ArrowDown: -10,
  ArrowRight: 10,
  ArrowUp: 10,
};

/** Labels keep inside the slider and clear of each other, at any width. */
function Marks({ track }: { track: Track }): VNode {
  const [ref, width] = useSize<HTMLDivElement>();
  const tickOf = (value: number) => ({ value, text: formatNumber(value) });
  const place = (value: number): number => (track.positionOf(value) * width) / positions;
  const centre = (value: number): number => {
    const reach = widthOf([tickOf(value)]) / 2 - thumbRadius;
    return clamp(place(value), reach, width - reach);
  };
  const ticks = track.options.marks?.map(tickOf) ?? [];
  const labelled = width > 0 ? thin(ticks, centre) : ticks;
  return (
    <div ref={ref} class="marks" aria-hidden="true">
      {ticks.map((tick) => (
        <span
          style={{
            left: `${centre(tick.value)}px`,
            '--shift': `${place(tick.value) - centre(tick.value)}px`,
          }}
        >
          {labelled.includes(tick) && tick.text}
        </span>
      ))}
    </div>
  );
}

function SliderView(props: Props): VNode {
  const { name, value, ends, onInput } = props;
  const track = new Track(props);
  const position = track.positionOf(value);
  const step = (event: KeyboardEvent): void => {
    const distance = keySteps[event.key];
    if (distance === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    onInput(track.stepped(value, distance), true);
  };
  const isFinite = Number.isFinite(value);
  return (
    <div class={props.flagged ? 'slider flagged' : 'slider'} part="slider">
      <span class="name" title={name}>
        {name}
      </span>
      <NumberBox
        label={`${name}, exact value`}
        text={isFinite ? track.text(value, 1e-4) : ''}
        placeholder={isFinite ? '' : formatNumber(value)}
        refuse={props.refuse}
        onEnter={(typed) => onInput(typed, true)}
      />
      <input
        type="range"
        min={0}
        max={positions}
        value={Math.round(position)}
        disabled={ends[0] === ends[1]}
        aria-label={name}
        aria-valuetext={formatWithin(value, ends)}
        style={{ '--filled': `${position / positions}` }}
        onInput={({ currentTarget }) => onInput(track.snapped(currentTarget.valueAsNumber), false)}
        onChange={({ currentTarget: { valueAsNumber: at } }) =>
          onInput(at === Math.round(position) ? value : track.snapped(at), true)
        }
        onKeyDown={step}
      />
      {props.marks ? (
        <Marks track={track} />
      ) : (
        <div class="ends">
          {ends.map((end) => (
            <span class="end">{formatWithin(end, ends)}</span>
          ))}
        </div>
      )}
    </div>
  );
}

/** A named slider, with a box that shows its value and takes values beyond its ends. */
export const Slider = (props: Props): VNode => useSteady(SliderView, props);
