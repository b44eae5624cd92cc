// The visitor's files, and the models that were trained here. Only the visitor removes any.
import { signal } from '@preact/signals';
import { load, type Model } from 'ifc-surrogate';
import { findDatasets } from 'ifc-surrogate/train';

import { expandArchives } from '../../../wasm/src/worker/archives.js';
import { fitOf } from '../fit.js';
import { change, changeOwn, state } from '../state.js';
import type { Given } from './drops.js';
import { proposal } from './proposal.js';

export interface ModelFile {
  name: string;
  model: Model;
  /** Set if it was trained here, and is nowhere else. */
  unsaved?: boolean;
}

type Named = { name: string };

interface Library {
  /** All but the models. */
  data: Given[];
  /** The names of the manifests and run tables among those. */
  datasets: string[];
  models: ModelFile[];
}

export const library = signal<Library>({ data: [], datasets: [], models: [] });
/** The files that are being opened, or that could not be. */
export const arrival = signal<{ error?: unknown; retry(): void }>();

const isModel = ({ name }: Given): boolean => /\.safetensors$/i.test(name);
const isHidden = ({ name }: Given): boolean => /(^|\/)\.[^/.]/.test(name);
const namesOf = (files: Named[]): string[] => files.map(({ name }) => name);

/** In the order of their names, whatever order they came in. */
function merged<File extends Named>(old: File[], given: File[]): File[] {
  if (given.length === 0) return old;
  const byName = new Map([...old, ...given].map((file) => [file.name, file]));
  return [...byName.values()].sort((a, b) => a.name.localeCompare(b.name));
}

/** "a.safetensors", "a-2.safetensors" and so on. */
function freeName(name: string, taken: Named[]): string {
  const stem = name.replace(/\.safetensors$/i, '');
  for (let copy = 1; ; copy++) {
    const own = copy === 1 ? name : `${stem}-${copy}.safetensors`;
    if (!namesOf(taken).includes(own)) return own;
  }
}

async function unzipped(file: Given): Promise<Given[]> {
  if (!/\.zip$/i.test(file.name)) return [file];
  const bytes = new Uint8Array(await file.data.arrayBuffer());
  return expandArchives([{ name: file.name, bytes }]).map((member) => ({
    name: member.name,
    data: new Blob([member.bytes as BlobPart]),
  }));
}

async function add(given: Given[]): Promise<void> {
  const files = (await Promise.all(given.map(unzipped))).flat().filter((file) => !isHidden(file));
  if (files.length === 0) throw new Error('That folder holds no files.');
  const data = files.filter((file) => !isModel(file));
  const found = await findDatasets(data);
  const opened = await Promise.allSettled(
    files
      .filter(isModel)
      .map(async ({ name, data }) => ({ name, model: await load(new File([data], name)) })),
  );
  const old = library.value;
  const unsaved = old.models.filter((file) => file.unsaved);
  const models = opened.flatMap((own) =>
    own.status === 'fulfilled' ? { ...own.value, name: freeName(own.value.name, unsaved) } : [],
  );
  const kept = old.datasets.filter((name) => !namesOf(data).includes(name));
  library.value = {
    data: merged(old.data, data),
    datasets: [...kept, ...found].sort(),
    models: merged(old.models, models),
  };
  // A file that is given again keeps the role that it has, or has been relieved of.
  const { own } = state.value;
  const fresh = found.filter(
    (name) => !old.datasets.includes(name) || name === own.train || name === own.test,
  );
  const roles = proposal(own, fresh, namesOf(models), old.models.length > 0);
  const info = models.find(({ name }) => name === roles.shown)?.model.info;
  changeOwn({ ...roles, ...(info && { fit: fitOf(info) }) });
  for (const own of opened) if (own.status === 'rejected') throw own.reason;
}

let queue = Promise.resolve();

export function give(files: Promise<Given[]>): void {
  const own = (arrival.value = { retry: () => give(files) });
  queue = queue
    .then(async () => add(await files))
    .then(
      () => void (arrival.value === own && (arrival.value = undefined)),
      (error: unknown) => void (arrival.value = { ...own, error }),
    );
  if (state.value.tab !== 'own') change({ tab: 'own' });
}

/** Gives the name of its file. */
export function keep(trained: Model, dataset: string): string {
  const { models } = library.peek();
  const known = models.find((file) => file.model === trained);
  if (known) return known.name;
  // A study with a usual name is known by its folder.
  const path = dataset.replace(/(\.zip)?\/(runs|dataset)\.\w+$|\.\w+$/i, '');
  const name = freeName(`${path.split('/').at(-1)}.safetensors`, models);
  const file = { name, model: trained, unsaved: true };
  library.value = { ...library.peek(), models: merged(models, [file]) };
  return name;
}

export function markSaved(name: string): void {
  const models = library.value.models.map((file) =>
    file.name === name ? { ...file, unsaved: false } : file,
  );
  library.value = { ...library.value, models };
}

/** Asks first if that would lose a model. */
export function remove(isUnwanted: (name: string) => boolean): void {
  const { data, datasets, models } = library.value;
  const { own } = state.value;
  const lost = namesOf(models.filter((file) => file.unsaved && isUnwanted(file.name)));
  if (
    lost.length > 0 &&
    !confirm(`${lost.join(', ')} has not been downloaded. Remove it for good?`)
  )
    return;
  const kept = ({ name }: Named): boolean => !isUnwanted(name);
  const role = (name: string | undefined): string | undefined =>
    name && !isUnwanted(name) ? name : undefined;
  library.value = {
    data: data.every(kept) ? data : data.filter(kept),
    datasets: datasets.filter(role),
    models: models.filter(kept),
  };
  const [train, test, shown] = [own.train, own.test, own.shown].map(role);
  changeOwn({
    train,
    test,
    shown,
    ...(!train && { training: false, held: [] }),
    ...(!train && !test && { unused: [] }),
    ...(!shown && { choices: {} }),
  });
}

// A refusal is of one drop, and lasts until the visitor's next move.
state.subscribe(() => {
  if (arrival.peek()?.error) arrival.value = undefined;
});

addEventListener('beforeunload', (event) => {
  const { models, data } = library.value;
  if (models.some((file) => file.unsaved) || (state.value.own.training && data.length > 0))
    event.preventDefault();
});
