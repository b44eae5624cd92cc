import { unzipSync, unzlibSync } from 'fflate';
import { MOST_FILE_BYTES, TOO_LARGE, type RawFile } from './messages.js';

/** Replaces each `NAME.npz` by its arrays, `NAME.npz/x.npy` and so on; a zipped folder too. */
export function expandArchives(files: RawFile[]): RawFile[] {
  let total = 0;
  const count = (size: number): true => {
    if ((total += size) > MOST_FILE_BYTES) throw new RangeError(TOO_LARGE);
    return true;
  };
  const expand = (file: RawFile, archive: RegExp): RawFile[] => {
    if (!archive.test(file.name)) return [file];
    try {
      const members = unzipSync(file.bytes, {
        filter: ({ name, originalSize }) =>
          !/^__MACOSX[/\\]|[/\\]$/.test(name) && count(originalSize),
      });
      return Object.entries(members).map(([name, bytes]) => ({
        // Some programs on Windows part a member's folders with backslashes.
        name: `${file.name}/${name.replaceAll('\\', '/')}`,
        bytes,
      }));
    } catch (cause) {
      if (total > MOST_FILE_BYTES) throw cause;
      throw new Error(`${file.name}: the archive is cut or damaged; save it again`, { cause });
    }
  };
  for (const { bytes } of files) count(bytes.length);
  return files
    .flatMap((file) => expand(file, /\.zip$/i))
    .flatMap((file) => expand(file, /\.npz$/i));
}

/** The ifc_inflate of core/formats/vtk/compressor.cpp, given two addresses with their sizes. */
export function inflateInto(memory: ArrayBuffer, places: number[]): boolean {
  const [from, packedSize, to, size] = places.map((place) => place >>> 0);
  try {
    // The spare byte shows a stream that is too long.
    const bytes = unzlibSync(new Uint8Array(memory, from, packedSize), {
      out: new Uint8Array(size + 1),
    });
    if (bytes.length === size) new Uint8Array(memory).set(bytes, to);
    return bytes.length === size;
  } catch {
    return false;
  }
}
