import { h, type VNode } from 'preact';
import { useMemo, useRef } from 'preact/hooks';

type Callback = (...given: unknown[]) => unknown;

/** JSON would write Infinity and NaN alike. */
const exactly = (_: string, value: unknown): unknown =>
  typeof value === 'number' ? `${value}` : value;

/**
 * A control that is drawn again only when its plain data change, so that a slider's move costs
 * nothing in the other controls. Its callbacks are always the latest.
 */
export function useSteady<Props extends object>(
  View: (props: Props) => VNode,
  props: Props,
): VNode {
  const latest = useRef(props);
  latest.current = props;
  return useMemo(() => {
    const entries = Object.entries(props).map(([name, value]) => [
      name,
      typeof value === 'function'
        ? (...given: unknown[]): unknown =>
            (latest.current as Record<string, Callback | undefined>)[name]?.(...given)
        : value,
    ]);
    return h(View, Object.fromEntries(entries) as Props) as VNode;
  }, [JSON.stringify(props, exactly)]);
}
