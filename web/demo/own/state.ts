import type { Choices } from 'ifc-surrogate/element';

import { fitEntries, readFit, type FitSettings } from '../fit.js';
import { entriesOf, type Entries, type LinkReader } from '../link.js';

/** The names of the files that have each role. */
export interface Roles {
  train: string | undefined;
  test: string | undefined;
  shown: string | undefined;
}

/** What is done with the visitor's files. The files themselves are in no link. */
export interface OwnState extends Roles {
  /** The names of training runs that are held out as a test, and of runs that are not used. */
  held: string[];
  unused: string[];
  dropNonfinite: boolean;
  fit: FitSettings;
  /** Whether a new model is wanted. */
  training: boolean;
  validating: boolean;
  choices: Choices;
}

export function readOwn(link: LinkReader): OwnState {
  const [train, test, shown] = ['train', 'test', 'shown'].map((role) => link.texts(role).at(-1));
  return {
    train,
    test,
    shown,
    held: link.texts('held'),
    unused: link.texts('unused'),
    dropNonfinite: link.flag('drop-nonfinite'),
    fit: readFit(link),
    training: link.flag('training'),
    validating: link.flag('validate'),
    choices: link.rest(),
  };
}

export function ownEntries(own: OwnState): Entries {
  const { train, test, shown, held, unused, training } = own;
  return [
    ...entriesOf({ train, test, shown, held, unused, 'drop-nonfinite': own.dropNonfinite }),
    ...fitEntries(own.fit),
    ...entriesOf({ training, validate: own.validating, ...own.choices }),
  ];
}
