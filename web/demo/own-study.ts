// Works out what a visitor's files are: a model, runs to train on, a test set, or several of those.
import { load } from 'ifc-surrogate';
import { readDataset, trainingDifference } from 'ifc-surrogate/train';

import { expandArchives } from '../../wasm/src/worker/archives.js';
import type { Given } from './files.js';
import type { Runs, StudySource } from './study.js';

const baseName = ({ name }: Given): string => name.slice(name.lastIndexOf('/') + 1);
const called = (pattern: RegExp) => (file: Given) => pattern.test(baseName(file));
const isModel = called(/^[^.].*\.safetensors$/i);
const isTestSet = called(/^test\.(json|csv)$/i);
const isTrainingSet = called(/^(dataset\.json|runs\.csv)$/i);

async function unzipped(file: Given): Promise<Given[]> {
  if (!/\.zip$/i.test(file.name)) return [file];
  const members = expandArchives([
    { name: file.name, bytes: new Uint8Array(await file.data.arrayBuffer()) },
  ]);
  return members.map(({ name, bytes }) => ({ name, data: new Blob([bytes as BlobPart]) }));
}

async function readStudy(files: Given[], dropNonfinite: boolean): Promise<StudySource> {
  const [models, data] = [files.filter(isModel), files.filter((file) => !isModel(file))];
  const [testEntry] = data.filter(isTestSet).sort((a, b) => a.name.length - b.name.length);
  const test: Runs | undefined = testEntry && {
    name: baseName(testEntry),
    data,
    options: { entry: testEntry.name, dropNonfinite },
  };
  if (test) await readDataset(data, test.options);

  const entries = data.filter(isTrainingSet);
  const name = (entries[0] ?? files[0]).name.split('/').at(-2) ?? 'dataset';
  const source: StudySource = { name, test, warnings: [] };
  if (entries.length > 0 || (data.length > 0 && !test)) {
    const options = { dropNonfinite };
    source.training = { name: entries[0] ? baseName(entries[0]) : name, data, options };
    const dataset = await readDataset(data, {
      ...options,
      onWarning: (text) => source.warnings?.push(text),
    });
    source.warnings?.push(...(dataset.notes ?? []));
  }
  if (models.length > 1 && !source.training)
    throw new Error('Those are several models: give one at a time.');
  if (models.length !== 1) return source;

  const model = await load(new File([models[0].data], baseName(models[0])));
  const given = { ...source, name: baseName(models[0]), model };
  const { training } = source;
  const difference = training && (await trainingDifference(model, data, training.options));
  if (!difference) return given;
  // Runs that come with a model, and are not its own, can test it. Only a study trains another.
  if (entries.length === 0) return { ...given, training: undefined, test: training };
  const otherRuns = `${training.name} is not the training set of ${given.name}: ${difference}`;
  return { ...given, otherRuns, test: test ?? training };
}

/** A picker takes files from one folder at a time, so those that are too few wait for more. */
export class OwnFiles {
  #waiting: Given[] = [];

  async read(given: Given[], dropNonfinite: boolean): Promise<StudySource> {
    if (given.length === 0) throw new Error('That folder holds no files.');
    const files = (await Promise.all(given.map(unzipped))).flat();
    const names = new Set(files.map(({ name }) => name));
    const bare = [...names].every((name) => !name.includes('/')) && !files.some(isModel);
    const joined = bare ? [...this.#waiting.filter(({ name }) => !names.has(name)), ...files] : [];
    this.#waiting = joined;
    const source = await readStudy(files, dropNonfinite).catch((error: unknown) => {
      if (joined.length > files.length) return readStudy(joined, dropNonfinite);
      throw error;
    });
    this.#waiting = [];
    return source;
  }
}
