// All that the element shows of a model, worked out from its settings alone.
import type { Model } from 'ifc-surrogate';

import type { Picture } from '../plot/picture.js';
import { inputText } from '../ui/captions.js';
import { rangeOf } from '../ui/numbers.js';
import { isFolded } from './folds.js';
import { History, type Trace } from './history.js';
import { pictureOf } from './model-picture.js';
import type { Quantities, QuantitySource } from './quantities.js';
import { predictFor, type Result } from './result.js';
import type { Settings } from './settings.js';

/** What there is to say of one set of inputs. */
export interface Design {
  result: Result;
  picture: Picture;
  quantities: Quantities;
  trace: Trace | undefined;
  warnings: string[];
  /** For each input. */
  untrained: boolean[];
  folded: boolean;
}

export interface Pane {
  picture: Picture;
  /** Only where two designs are compared. */
  heading?: string;
}

export interface Scene {
  design: Design;
  reference: Design | undefined;
  panes: Pane[];
}

/** Keeps what it can from one drawing of a design to the next. */
class Designer {
  readonly #history = new History();
  #result: Result | undefined;

  design(model: Model, settings: Settings, source: QuantitySource, controlled: boolean): Design {
    const previous = this.#result;
    // A prediction that fails may have overwritten the last one's values.
    this.#result = undefined;
    const result = (this.#result = predictFor(model, settings, previous));
    const picture: Picture = { ...pictureOf(result), peak: controlled };
    const trace =
      settings.time === undefined ? undefined : this.#history.trace(result, picture, controlled);
    Object.assign(picture, { covers: trace?.covers, pin: trace?.pin });
    const quantities = source.of(result);

    const { extrapolation } = result.prediction;
    // A grid that is laid over a mesh is bound to reach outside it.
    const pointsOutside = quantities.pointsOutside + Number(!!trace?.outside);
    const outside = { ...extrapolation, pointsOutside };
    const { warnings, untrained } = Object.values(outside).some(Boolean)
      ? model.explain(outside, settings.inputs, { label: settings.label })
      : { warnings: [], untrained: [] };
    const folded = extrapolation.runsOutsideInputs > 0 && isFolded(result);
    return { result, picture, quantities, trace, warnings, untrained, folded };
  }
}

/** The inputs of one design that the other does not share. */
function ownInputs({ result: { model, settings } }: Design, other: Design): string {
  return settings.inputs
    .flatMap((value, i) =>
      value === other.result.settings.inputs[i]
        ? []
        : inputText(model.info.inputs[i], model.captions.inputs[i], value),
    )
    .join(', ');
}

/** Node by node. The two errors are not independent, so it has no band. */
function differenceOf(picture: Picture, reference: Picture): Picture {
  const values = new Float64Array(picture.values.length);
  for (let i = 0; i < values.length; i++) values[i] = picture.values[i] - reference.values[i];
  const changed = (name = 'Value'): string => `${name}, change`;
  const { name } = picture;
  const plain = { std: undefined, min: undefined, max: undefined, covers: undefined };
  return {
    ...picture,
    ...plain,
    values,
    name: typeof name === 'object' ? name.map(changed) : changed(name),
    colormap: 'diverging',
    scale: 'linear',
  };
}

function panesOf(design: Design, reference: Design): Pane[] {
  const [own, theirs] = [ownInputs(design, reference), ownInputs(reference, design)];
  const same = 'the same so far. Change an input';
  if (design.result.settings.compare === 'difference') {
    const heading = own ? `${own}, less the reference, ${theirs}` : `Both designs are ${same}`;
    return [{ picture: differenceOf(design.picture, reference.picture), heading }];
  }
  // One scale serves both.
  const covers = rangeOf(
    [design, reference].flatMap(({ picture }) => [
      ...rangeOf(picture.values),
      ...(picture.covers ?? []),
    ]),
  );
  return [
    { picture: { ...design.picture, covers }, heading: `This design: ${own || same}` },
    { picture: { ...reference.picture, covers }, heading: `Reference${own && ': '}${theirs}` },
  ];
}

/** The reference's are those that the design does not share. */
export function warningsOf({ design, reference }: Scene): string[] {
  const theirs = reference?.warnings.filter((line) => !design.warnings.includes(line)) ?? [];
  return [...design.warnings, ...theirs.map((line) => `Reference: ${line}`)];
}

export class SceneMaker {
  readonly #designers = [new Designer(), new Designer()];

  make(model: Model, settings: Settings, source: QuantitySource, controlled: boolean): Scene {
    const design = this.#designers[0].design(model, settings, source, controlled);
    if (settings.compare === 'none')
      return { design, reference: undefined, panes: [{ picture: design.picture }] };
    const theirs = { ...settings, inputs: settings.reference };
    const reference = this.#designers[1].design(model, theirs, source, controlled);
    return { design, reference, panes: panesOf(design, reference) };
  }
}
