// The roles that new files start with. The page shows them, and none can lose a model.
import type { OwnState } from './state.js';

const baseName = (name: string): string => name.slice(name.lastIndexOf('/') + 1);
const isCalledTest = (name: string): boolean =>
  /(^|[^a-z])(test|tests|testing|validation|holdout)([^a-z]|$)/i.test(baseName(name));
const isCalledStudy = (name: string): boolean =>
  /^(dataset|runs|study|train|training)([^a-z]|$)/i.test(baseName(name));

/** The usual names first, and then the files nearest the top of their folder. */
const likeliest = (names: string[]): string | undefined =>
  names.toSorted((a, b) => +isCalledStudy(b) - +isCalledStudy(a) || a.length - b.length).at(0);

/** `datasets` and `models` are the new ones. `hasModel` tells whether there was one before. */
export function proposal(
  own: OwnState,
  datasets: string[],
  models: string[],
  hasModel: boolean,
): Partial<OwnState> {
  const open = datasets.filter((name) => name !== own.train && name !== own.test);
  const knowsModel = hasModel || models.length > 0;
  // Other runs that come to a model are more likely to test it than to replace it.
  const isTest = (name: string): boolean =>
    isCalledTest(name) || (knowsModel && !isCalledStudy(name));
  const keepsTrain = !!own.train && datasets.includes(own.train);
  const train = keepsTrain ? undefined : likeliest(open.filter((name) => !isTest(name)));
  const keepsTest = !!own.test && datasets.includes(own.test);
  const test = keepsTest ? undefined : likeliest(open.filter(isTest));
  const shown = models.find((name) => name === own.shown) ?? models.at(0);
  const isNewStudy = !!train && !!own.train;
  return {
    ...(isNewStudy && { test: undefined, held: [], unused: [] }),
    ...(train && { train, training: !knowsModel }),
    ...(test && { test }),
    ...(shown && { shown, training: false }),
  };
}
