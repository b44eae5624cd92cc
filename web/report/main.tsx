import { signal } from '@preact/signals';
import { load, type Model } from 'ifc-surrogate';
import 'ifc-surrogate/element';
import type { Choices } from 'ifc-surrogate/element';
import type { LevelErrors, Sensitivity, Validation } from 'ifc-surrogate/train';
import { render, type ComponentChildren, type VNode } from 'preact';

import { camelCased } from '../../wasm/src/engine.js';
import { Evaluation } from '../results/evaluation.js';
import { Sensitivities } from '../results/sensitivity.js';
import { Summary } from '../results/summary.js';
import { Trust } from '../results/validation.js';
import { Address, hashOf, linkEntries } from '../ui/address.js';
import { messageOf } from '../ui/dom.js';
import { download } from '../ui/download.js';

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

/** The page's whole state. */
const choices = signal<Choices>(Object.fromEntries(linkEntries()));
const address = new Address((link) => (choices.value = Object.fromEntries(link)));

function Card(props: { id: string; title: string; children: ComponentChildren }): VNode {
  return (
    <section id={props.id} class="card">
      <h2>{props.title}</h2>
      {props.children}
    </section>
  );
}

function Prediction({ payload, model }: { payload: Payload; model: Model }): VNode {
  return (
    <Card id="prediction" title={payload.bare ? payload.title : 'Prediction'}>
      <ifc-field
        alt={`The field that ${payload.title} predicts`}
        model={model}
        quantities={payload.quantities?.join(';')}
        choices={choices.value}
        onChange={({ currentTarget }) => {
          choices.value = currentTarget.choices;
          // A notebook's frame has no address of its own.
          if (!payload.bare) address.write(hashOf(Object.entries(choices.value)));
        }}
      />
    </Card>
  );
}

function Report({ payload, model }: { payload: Payload; model: Model }): VNode {
  const { title, evaluation, validation, sensitivities = [] } = payload;
  return (
    <>
      <header class="row">
        <div>
          <p class="eyebrow">IFC model report</p>
          <h1>{title}</h1>
        </div>
        <button id="download" onClick={() => download(model.save(), `packed-${title}`)}>
          Download the packed model
        </button>
      </header>
      <main class="stack">
        <Prediction payload={payload} model={model} />
        {evaluation && (
          <Card id="evaluation" title="Test errors">
            <Evaluation {...evaluation} model={model} name={payload.dataset ?? 'the test set'} />
          </Card>
        )}
        {validation && (
          <Card
            id="validation"
            title={`Validation on ${payload.validationDataset ?? 'the training set'}`}
          >
            <Trust result={validation} />
          </Card>
        )}
        {!evaluation && !validation && (
          <Card id="unchecked" title="Accuracy">
            <p>
              This report holds no errors on runs that the model did not see. To add some, see{' '}
              <code>ifc report --help</code>.
            </p>
          </Card>
        )}
        {sensitivities.length > 0 && (
          <Card id="sensitivity" title="Which inputs matter">
            <Sensitivities results={sensitivities} inputs={model.captions.inputs} />
          </Card>
        )}
        <Card id="summary" title="The model">
          <Summary model={model} />
        </Card>
      </main>
    </>
  );
}

async function show(payload: Payload, root: Element): Promise<void> {
  document.title = `${payload.title} · IFC model report`;
  document.getElementById('version')?.append(payload.version);
  const binary = atob(payload.model);
  const zipped = new Blob([new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i))]);
  const model = await load(
    new Response(zipped.stream().pipeThrough(new DecompressionStream('gzip'))),
  );
  const Page = payload.bare ? Prediction : Report;
  if (payload.bare) document.querySelector('footer')?.remove();
  render(<Page payload={payload} model={model} />, root);
}

// Paper cannot be unfolded.
addEventListener('beforeprint', () => {
  const folded = document.querySelectorAll<HTMLDetailsElement>('main details:not([open])');
  const open = (wanted: boolean): void => folded.forEach((details) => (details.open = wanted));
  open(true);
  addEventListener('afterprint', () => open(false), { once: true });
});

const root = document.getElementById('page') as Element;
try {
  const text = document.getElementById('ifc-report')?.textContent ?? '';
  await show(camelCased(JSON.parse(text)) as Payload, root);
} catch (error) {
  render(
    <p id="problem" class="problem" role="alert">
      This report cannot be shown: {messageOf(error)}
    </p>,
    root,
  );
}
