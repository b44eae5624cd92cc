// A finished model's summary and downloads, and its validation.
import type { Model } from 'ifc-surrogate';
import { pack, type DatasetSource } from 'ifc-surrogate/train';
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';

import { Summary } from '../results/summary.js';
import { Trust } from '../results/validation.js';
import { download } from '../ui/download.js';
import { Button } from './button.js';
import { validation, type Reading } from './fit.js';
import { isBusy, jobs } from './job.js';
import { Problem } from './problem.js';

const packing = jobs(({ signal }, _: null, model: Model) => pack(model, { signal }));

interface ModelProps {
  model: Model;
  /** Of its file, without the extension. */
  name: string;
  onSave?: () => void;
  children?: ComponentChildren;
}

export function ModelCard({ model, name, onSave, children }: ModelProps): VNode {
  const [toPack, setToPack] = useState<Model>();
  const packed = toPack === model ? packing(null, model) : undefined;
  const save = (bytes: Uint8Array<ArrayBuffer>, suffix: string): void => {
    download(bytes, `${name}${suffix}.safetensors`);
    onSave?.();
  };
  useEffect(() => {
    if (!packed?.value) return;
    save(packed.value, '-packed');
    setToPack(undefined);
  }, [packed]);
  return (
    <section id="model-card" class="card">
      <div class="row">
        <h2>The model</h2>
        <div class="row">
          <Button id="download-whole" action={() => save(model.save(), '')}>
            Download
          </Button>
          <Button id="download" action={!isBusy(packed) && (() => setToPack(model))}>
            {isBusy(packed) ? 'Packing…' : 'Download, packed for the web'}
          </Button>
        </div>
      </div>
      <Problem of={[packed]} />
      <div id="summary" class="stack">
        <Summary model={model} />
        {children}
      </div>
    </section>
  );
}

interface TrustProps {
  model: Model;
  /** Its own training runs. */
  runs: DatasetSource;
  reading?: Reading;
  wanted: boolean;
  onWanted: (wanted: boolean) => void;
}

export function TrustCard({ model, runs, reading = {}, wanted, onWanted }: TrustProps): VNode {
  const job = wanted ? validation(reading, model, runs) : undefined;
  return (
    <section id="trust" class="card" aria-busy={isBusy(job)}>
      <div class="row">
        <div>
          <h2>How far can it be trusted?</h2>
          <p class="muted">
            No test set is needed: validation hides the finest runs from new fits, and predicts
            them.
          </p>
        </div>
        <Button id="validate" action={() => onWanted(!wanted)}>
          {!job ? 'Validate' : isBusy(job) ? 'Cancel' : 'Hide'}
        </Button>
      </div>
      {isBusy(job) && <progress aria-label="Progress of validation" value={job?.news ?? 0} />}
      <Problem of={[job]} />
      {job?.value && (
        <div id="validation" class="stack">
          <Trust result={job.value} />
        </div>
      )}
    </section>
  );
}
