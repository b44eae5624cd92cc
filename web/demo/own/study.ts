// What follows from the visitor's files and their roles.
import { computed, effect } from '@preact/signals';
import type { Model } from 'ifc-surrogate';
import { listRuns, trainingDifference, type LevelErrors, type RunList } from 'ifc-surrogate/train';

import { evaluation, training, type Reading } from '../fit.js';
import { jobs, type Job } from '../job.js';
import { changeOwn, state } from '../state.js';
import type { Given } from './drops.js';
import { keep, library } from './library.js';
import type { OwnState } from './state.js';

const listing = jobs(({ signal }, entry: string, files: Given[]) =>
  listRuns(files, { entry, signal }),
);

const comparison = jobs(({ signal }, reading: Reading, model: Model, files: Given[]) =>
  trainingDifference(model, files, { ...reading, signal }),
);

const given = (name: string | undefined): string | undefined =>
  library.value.data.some((file) => file.name === name) ? name : undefined;

export function trainingReading({ train, held, unused, dropNonfinite }: OwnState): Reading {
  return { entry: train, dropNonfinite, leaveOut: [...held, ...unused].sort() };
}

/** It goes on while another tab is on show. */
export const fitUnderWay = computed(() => {
  const { own } = state.value;
  if (!own.training || !given(own.train)) return undefined;
  return training({ fit: own.fit, reading: trainingReading(own) }, library.value.data);
});

effect(() => {
  const model = fitUnderWay.value?.value?.model;
  if (model)
    changeOwn({ training: false, shown: keep(model, state.peek().own.train ?? '') }, 'joined');
});

export interface OwnStudy {
  trainRuns?: Job<RunList> | undefined;
  testRuns?: Job<RunList> | undefined;
  model?: Model | undefined;
  /** What tells the training runs from the model's own, or null. */
  difference?: Job<string | null> | undefined;
  /** Likewise for the test runs. */
  testDifference?: Job<string | null> | undefined;
  testErrors?: Job<LevelErrors[]> | undefined;
  /** Only for a model that was trained without them. */
  heldErrors?: Job<LevelErrors[]> | undefined;
}

export function studyOf(own: OwnState): OwnStudy {
  const { data, models } = library.value;
  const [train, test] = [given(own.train), given(own.test)];
  const [trainRuns, testRuns] = [train, test].map((entry) =>
    entry ? listing(entry, data) : undefined,
  );
  const model = models.find(({ name }) => name === own.shown)?.model;
  const study: OwnStudy = { trainRuns, testRuns, model };
  if (!model) return study;

  const { dropNonfinite, unused, held } = own;
  if (trainRuns?.value) study.difference = comparison(trainingReading(own), model, data);
  const belongs = study.difference?.value === null;
  if (test) {
    const reading = { entry: test, dropNonfinite, leaveOut: unused };
    study.testErrors = evaluation(reading, model, data);
    if (study.testErrors.value && !belongs) study.testDifference = comparison(reading, model, data);
  }
  const names = trainRuns?.value?.runs.map(({ name }) => name) ?? [];
  const leaveOut = names.filter((name) => !held.includes(name));
  if (belongs && leaveOut.length < names.length)
    study.heldErrors = evaluation({ entry: train, dropNonfinite, leaveOut }, model, data);
  return study;
}
