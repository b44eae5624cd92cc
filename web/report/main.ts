import { load } from 'ifc-surrogate';
import 'ifc-surrogate/element';
import type { LevelErrors, Sensitivity, Validation } from 'ifc-surrogate/train';

import { camelCased } from '../../wasm/src/engine.js';
import { download } from '../results/download.js';
import { evaluation } from '../results/evaluation.js';
import { sensitivities } from '../results/sensitivity.js';
import { summary } from '../results/summary.js';
import { validation } from '../results/validation.js';
import { byId, fill, html, messageOf, type Child } from '../ui/dom.js';

/** What `ifc report` writes into the page, once its keys are in camel case. */
interface Payload {
  title: string;
  version: string;
  /** The packed model file, gzipped, in base 64. */
  model: string;
  /** Leaves only the live element, for a notebook. */
  bare?: boolean;
  quantities?: string[];
  sensitivities?: Sensitivity[];
  dataset?: string;
  evaluation?: { levels: LevelErrors[] };
  validationDataset?: string;
  validation?: Validation;
}

function card(id: string, title: string, ...children: Child[]): HTMLElement {
  return html('section', { id, class: 'card' }, html('h2', {}, title), ...children);
}

async function show(payload: Payload): Promise<void> {
  document.title = `${payload.title} · IFC model report`;
  fill(byId('title', HTMLElement), payload.title);

  fill(byId('version', HTMLElement), payload.version);

  const binary = atob(payload.model);
  const zipped = new Blob([new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i))]);
  const stream = zipped.stream().pipeThrough(new DecompressionStream('gzip'));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const model = await load(bytes);
  const field = html('ifc-field', { alt: `The field that ${payload.title} predicts` });
  Object.assign(field, { model, quantities: payload.quantities?.join(';') });
  if (payload.bare) return document.body.replaceChildren(card('prediction', payload.title, field));
  const errors = payload.evaluation?.levels;
  const unchecked = 'This report holds no errors on runs that the model did not see. ';
  fill(
    byId('sections', HTMLElement),
    card('prediction', 'Prediction', field),
    errors &&
      card(
        'evaluation',
        'Test errors',
        evaluation(errors, model.info, payload.dataset ?? 'the test set'),
      ),
    payload.validation &&
      card(
        'validation',
        `Validation on ${payload.validationDataset ?? 'the training set'}`,
        ...validation(payload.validation),
      ),
    !errors &&
      !payload.validation &&
      card(
        'unchecked',
        'Accuracy',
        html('p', {}, unchecked, 'To add some, see ', html('code', {}, 'ifc report --help'), '.'),
      ),
    !!payload.sensitivities?.length &&
      card('sensitivity', 'Which inputs matter', ...sensitivities(payload.sensitivities)),
    card('summary', 'The model', ...summary(model)),
  );

  const button = byId('download', HTMLButtonElement);
  button.hidden = false;
  button.addEventListener('click', () => download(bytes, `packed-${payload.title}`));
}

try {
  await show(camelCased(JSON.parse(byId('ifc-report', HTMLScriptElement).text)) as Payload);
} catch (error) {
  fill(byId('problem', HTMLElement), `This report cannot be shown: ${messageOf(error)}`);
}
