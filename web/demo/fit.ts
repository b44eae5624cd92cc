// The settings of a fit, and the work that follows from them.
import type { Model, ModelInfo, ModelKind } from 'ifc-surrogate';
import { evaluate, train, validate } from 'ifc-surrogate/train';
import type { DatasetSource, Progress, ReadOptions, TrainOptions } from 'ifc-surrogate/train';

import { jobs, type Context } from './job.js';
import { entriesOf, type Entries, type LinkReader } from './link.js';
import { modelKinds } from './model-kinds.js';

export const mostRank = 64;
export const mostSeed = 999_999;

export interface FitSettings {
  kind: ModelKind;
  rank: number;
  seed: number;
  fast: boolean;
  /** Whether features that move may be aligned. */
  aligned: boolean;
}

export const usualFit: FitSettings = {
  kind: 'gpode',
  rank: 20,
  seed: 0,
  fast: false,
  aligned: true,
};

export function readFit(link: LinkReader): FitSettings {
  return {
    kind:
      link.word(
        'model',
        modelKinds.map(({ kind }) => kind),
      ) ?? usualFit.kind,
    rank: link.whole('rank', 1, mostRank) ?? usualFit.rank,
    seed: link.whole('seed', 0, mostSeed) ?? usualFit.seed,
    fast: link.flag('fast'),
    aligned: link.flag('aligned', true),
  };
}

export const fitEntries = ({ kind, rank, seed, fast, aligned }: FitSettings): Entries =>
  entriesOf({ model: kind, rank, seed, fast, aligned: !aligned && 0 });

/** Those that a model was trained with, as far as its file says. */
export function fitOf({ kind, options, training }: ModelInfo): FitSettings {
  const { rank, fast } = options ?? usualFit;
  return { kind, rank, seed: training.seed, fast, aligned: options?.ingredients.alignment ?? true };
}

function optionsOf({ kind, rank, seed, fast, aligned }: FitSettings): TrainOptions {
  return { model: kind, rank, seed, fast, ingredients: { alignment: aligned } };
}

export type Reading = Pick<ReadOptions, 'entry' | 'dropNonfinite' | 'leaveOut'>;

export interface Training {
  losses: Progress[];
  /** While it is under way, the model as it stands. */
  model?: Model | undefined;
}

export interface Trained extends Training {
  model: Model;
  milliseconds: number;
}

export const training = jobs(
  async (
    { signal, tell }: Context<Training>,
    { fit, reading }: { fit: FitSettings; reading?: Reading },
    runs: DatasetSource,
  ): Promise<Trained> => {
    const start = performance.now();
    const news: Training = { losses: [] };
    const model = await train(runs, {
      ...reading,
      ...optionsOf(fit),
      signal,
      onProgress: (progress) => tell(Object.assign(news, { losses: [...news.losses, progress] })),
      onSnapshot: (own) => tell(Object.assign(news, { model: own })),
    });
    return { model, losses: news.losses, milliseconds: performance.now() - start };
  },
);

export const evaluation = jobs(({ signal }, reading: Reading, model: Model, runs: DatasetSource) =>
  evaluate(model, runs, { ...reading, signal }),
);

/** With the options that the model was trained with. */
export const validation = jobs(
  ({ signal, tell }: Context<number>, reading: Reading, { info }: Model, runs: DatasetSource) =>
    validate(runs, {
      ...reading,
      ...(info.options ?? optionsOf(fitOf(info))),
      signal,
      onProgress: ({ fraction }) => tell(fraction),
    }),
);
