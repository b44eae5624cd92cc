import type { VNode } from 'preact';

interface Props {
  /** Such as "The model". */
  subject: string;
  /** For whoever keeps the page. */
  cause: string;
  retry: () => void;
}

export function LoadFailure({ subject, cause, retry }: Props): VNode {
  return (
    <div class="failure">
      {subject} could not be loaded.
      <button type="button" class="plain retry" onClick={retry}>
        Try again
      </button>
      <details>
        <summary>Details</summary>
        {cause}
      </details>
    </div>
  );
}
