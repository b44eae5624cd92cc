/** A file under its path within what was dropped or chosen. */
export interface Given {
  name: string;
  data: Blob;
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

export const named = (data: File): Given => ({ name: data.webkitRelativePath || data.name, data });

async function dropped({ items }: DataTransfer): Promise<Given[]> {
  const groups = [...items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesUnder(entry) : file ? [named(file)] : [];
  });
  return (await Promise.all(groups)).flat();
}

/** Calls `onFiles` with whatever is dropped on the page. */
export function watchForDrops(onFiles: (files: Promise<Given[]>) => void): void {
  const onDrag = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    document.body.classList.toggle('dragging', event.type === 'dragover');
    if (event.type === 'drop') onFiles(dropped(event.dataTransfer));
  };
  for (const type of ['dragover', 'dragleave', 'drop'] as const) addEventListener(type, onDrag);
}
