import type { Model, Prediction } from 'ifc-surrogate';

import { allChannels, isDerived } from './channels.js';
import type { Settings } from './settings.js';

export interface Result {
  model: Model;
  settings: Settings;
  query: string;
  prediction: Prediction<Float64Array>;
  /** The prediction's values for drawing. The next result may overwrite them. */
  values: Float64Array;
}

/** Past this many values, a prediction's arrays are made only if somebody reads them. */
const mostEagerValues = 50_000;

function onFirstRead(object: object, key: string, work: () => unknown): void {
  let value: unknown;
  Object.defineProperty(object, key, { enumerable: true, get: () => (value ??= work()) });
}

/** Predicts anew only if the query has changed. */
export function predictFor(model: Model, settings: Settings, previous: Result | undefined): Result {
  const { info } = model;
  const { inputs, label, shape, channel, view, time } = settings;
  const derived = isDerived(info, channel);
  const query = [inputs, label, shape, derived, time].join(';');
  if (previous?.model === model && previous.query === query) return { ...previous, settings };

  const channels = Math.max(1, (derived ? allChannels(info) : info.channels).length);
  const size = (shape ?? info.shape).reduce((a, b) => a * b, channels);
  // Doubles keep a small signal on a large offset.
  const predict = (std: boolean, out: Float64Array = new Float64Array(size)) =>
    model.predict(inputs, { label, shape, derived, time, std, out });
  if (size <= mostEagerValues) {
    const prediction = predict(true);
    return { model, settings, query, prediction, values: prediction.values };
  }
  const prediction = predict(
    view === 'std',
    previous?.values.length === size ? previous.values : undefined,
  );
  const { values } = prediction;
  onFirstRead(prediction, 'values', () => predict(false).values);
  if (!prediction.std) onFirstRead(prediction, 'std', () => predict(true).std);
  return { model, settings, query, prediction, values };
}
