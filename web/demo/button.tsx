import type { ComponentChildren, VNode } from 'preact';

interface Props {
  id: string;
  /** Without one it rests, but can keep the focus, which a disabled button would lose. */
  action: (() => void) | undefined | false;
  primary?: boolean;
  children: ComponentChildren;
}

export function Button({ id, action, primary, children }: Props): VNode {
  return (
    <button
      id={id}
      class={primary && action ? 'primary' : ''}
      aria-disabled={!action}
      onClick={action || undefined}
    >
      {children}
    </button>
  );
}
