import { messageOf } from '../ui/dom.js';

export const isLoadFailure = (error: unknown): boolean =>
  error instanceof Error && error.name === 'WorkerError';

/** In a visitor's terms: they have no bundler and no command line. */
export function visitorMessage(error: unknown): string {
  if (isLoadFailure(error)) return 'Part of this page could not be loaded. Check your connection.';
  return messageOf(error).replace(
    /ask to drop them \(--drop-nonfinite\)/,
    'tick "Leave out runs that hold NaN or Inf" and give the files again',
  );
}
