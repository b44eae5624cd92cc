import { load } from 'ifc-surrogate';
import { readDataset } from 'ifc-surrogate/train';

import { byId } from '../ui/dom.js';
import type { StudySource } from './study.js';

/** A file under its path within what was dropped or chosen. */
export interface Given {
  name: string;
  data: File;
}

async function filesUnder(entry: FileSystemEntry): Promise<Given[]> {
  if (entry.name.startsWith('.')) return [];
  if (entry.isFile) {
    const data = await new Promise<File>((...settle) =>
      (entry as FileSystemFileEntry).file(...settle),
    );
    return [{ name: entry.fullPath.slice(1), data }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: Given[] = [];
  // A reader hands a folder over in batches, and then an empty one.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((...settle) =>
      reader.readEntries(...settle),
    );
    if (batch.length === 0) return files;
    files.push(...(await Promise.all(batch.map(filesUnder))).flat());
  }
}

const named = (data: File): Given => ({ name: data.webkitRelativePath || data.name, data });

async function dropped({ items }: DataTransfer): Promise<Given[]> {
  const groups = [...items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesUnder(entry) : file ? [named(file)] : [];
  });
  return (await Promise.all(groups)).flat();
}

/** Calls `onFiles` with whatever is dropped on the page or chosen with its buttons. */
export function watchForFiles(onFiles: (files: Promise<Given[]>) => void): void {
  for (const [buttonId, inputId] of [
    ['choose-files', 'file-input'],
    ['choose-folder', 'folder-input'],
  ]) {
    const input = byId(inputId, HTMLInputElement);
    byId(buttonId, HTMLButtonElement).addEventListener('click', () => input.click());
    input.addEventListener('change', () => {
      const files = [...(input.files ?? [])].map(named);
      // Emptied, so that choosing the same files again is a change too.
      input.value = '';
      if (files.length > 0) onFiles(Promise.resolve(files));
    });
  }
  const onDrag = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    document.body.classList.toggle('dragging', event.type === 'dragover');
    if (event.type === 'drop') onFiles(dropped(event.dataTransfer));
  };
  for (const type of ['dragover', 'dragleave', 'drop'] as const) addEventListener(type, onDrag);
}

/** Reads a model that comes alone, or else a dataset and any test set beside it. */
export async function readFiles(files: Given[], dropNonfinite: boolean): Promise<StudySource> {
  if (files.length === 0) throw new Error('That folder holds no files.');
  const data = files.filter(({ name }) => !/\.safetensors$/i.test(name));
  if (data.length === 0) {
    if (files.length > 1) throw new Error('Those are several models: give one at a time.');
    return { name: files[0].data.name, model: await load(files[0].data) };
  }

  const warnings: string[] = [];
  const manifests = data.filter((file) => file.data.name === 'dataset.json');
  const entry = manifests.length === 1 ? manifests[0].name : undefined;
  const testEntry = entry?.replace(/dataset\.json$/, 'test.json');
  const onWarning = (message: string): void => void warnings.push(message);
  const dataset = await readDataset(data, { entry, dropNonfinite, onWarning });
  warnings.push(...(dataset.notes ?? []));
  const test = data.some(({ name }) => name === testEntry)
    ? await readDataset(data, { entry: testEntry, dropNonfinite })
    : undefined;
  const folder = (entry ?? data[0].name).split('/').at(-2) ?? data[0].name.match(/.*\.zip$/i)?.[0];
  return { name: folder ?? 'dataset', dataset, test, warnings };
}
