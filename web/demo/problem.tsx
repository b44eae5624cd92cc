import type { VNode } from 'preact';

import { messageOf } from '../ui/dom.js';
import type { Job } from './job.js';

/** A part of the site that did not arrive. */
export class LoadError extends Error {}

const isLoadFailure = (error: unknown): boolean =>
  error instanceof LoadError || (error instanceof Error && error.name === 'WorkerError');

/** In a visitor's terms: they have no bundler and no command line. */
function visitorMessage(error: unknown): string {
  if (isLoadFailure(error)) return 'Part of this page could not be loaded. Check your connection.';
  return messageOf(error).replace(
    /ask to drop them \(--drop-nonfinite\)/,
    'tick "Leave out runs that hold NaN or Inf"',
  );
}

type Failed = Pick<Job<unknown>, 'error' | 'retry'>;

/** Why the first of some jobs has failed, if any has. */
export function Problem({ of }: { of: (Failed | undefined | false)[] }): VNode | null {
  const failed = of.filter((job): job is Failed => !!job && job.error !== undefined);
  if (failed.length === 0) return null;
  return (
    <p class="problem" role="alert">
      {visitorMessage(failed[0].error)}
      {isLoadFailure(failed[0].error) && (
        <button class="retry" onClick={() => failed.forEach((job) => job.retry())}>
          Try again
        </button>
      )}
    </p>
  );
}
