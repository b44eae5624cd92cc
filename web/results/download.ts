import { html } from '../ui/dom.js';

export function download(bytes: Uint8Array<ArrayBuffer>, name: string): void {
  const href = URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }));
  html('a', { href, download: name }).click();
  // Some browsers read the blob only once their save dialog has closed.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
