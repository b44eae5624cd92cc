import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';

interface Props {
  text: string;
  /** Says why a typed value cannot be used, if it cannot. */
  refuse?: ((value: number) => string | undefined) | undefined;
  onEnter: (value: number) => void;
  id?: string;
  label?: string;
  placeholder?: string;
}

/** A box that only ever shows the value in force. A refusal lasts until the person's next move. */
export function NumberBox({ text, refuse, onEnter, id, label, placeholder }: Props): VNode {
  const box = useRef<HTMLInputElement>(null);
  const [refusal, setRefusal] = useState<{ reason: string; text: string }>();
  // Writing at every drawing would wipe out what a person is typing.
  useLayoutEffect(() => {
    if (box.current) box.current.value = text;
  }, [text]);
  useLayoutEffect(() => {
    if (!refusal) return;
    const stop = new AbortController();
    for (const type of ['pointerdown', 'keydown', 'popstate'])
      addEventListener(type, () => setRefusal(undefined), { capture: true, signal: stop.signal });
    return () => stop.abort();
  }, [refusal]);
  useEffect(() => setRefusal((own) => (own?.text === text ? own : undefined)), [text]);

  const enter = (input: HTMLInputElement): void => {
    const value = input.valueAsNumber;
    const reason = Number.isFinite(value) ? refuse?.(value) : 'Enter a number.';
    input.value = text;
    if (reason) setRefusal({ reason, text });
    else onEnter(value);
  };
  return (
    <>
      <input
        ref={box}
        id={id}
        type="number"
        step="any"
        aria-label={label}
        placeholder={placeholder}
        style={{ minWidth: `${text.length + 2}ch` }}
        onChange={({ currentTarget }) => enter(currentTarget)}
      />
      <small class="refusal" role="alert">
        {refusal?.reason}
      </small>
    </>
  );
}
