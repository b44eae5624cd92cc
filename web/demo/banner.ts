import { byId, fill, html } from '../ui/dom.js';
import { isLoadFailure, visitorMessage } from './messages.js';

/** The page's one red message. Each source's problem stands until that source withdraws it. */
export class Banner {
  readonly #root = byId('problem', HTMLElement);
  readonly #problems = new Map<string, { error: unknown; retry: (() => void) | undefined }>();

  /** An undefined `error` withdraws the source's problem. */
  set(source: 'start' | 'files' | 'study' | 'solver', error: unknown, retry?: () => void): void {
    if (this.#problems.get(source)?.error === error) return;
    this.#problems.delete(source);
    if (error !== undefined) this.#problems.set(source, { error, retry });
    const problems = [...this.#problems.values()];
    const latest = problems.at(-1);
    const again = html('button', { id: 'retry' }, 'Try again');
    again.addEventListener('click', () => problems.forEach((problem) => problem.retry?.()));
    fill(this.#root, latest && visitorMessage(latest.error), isLoadFailure(latest?.error) && again);
    if (error !== undefined) this.#root.scrollIntoView({ block: 'nearest' });
  }
}
