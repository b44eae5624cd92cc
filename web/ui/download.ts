import { html } from './dom.js';

export function download(contents: BlobPart, name: string): void {
  const href = URL.createObjectURL(new Blob([contents], { type: 'application/octet-stream' }));
  html('a', { href, download: name }).click();
  // Some browsers read the blob only once their save dialog has closed.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
