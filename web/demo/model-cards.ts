import type { Model } from 'ifc-surrogate';
import { pack } from 'ifc-surrogate/train';

import { download } from '../results/download.js';
import { evaluation } from '../results/evaluation.js';
import { notes } from '../results/parts.js';
import { summary } from '../results/summary.js';
import { validation } from '../results/validation.js';
import { byId, fill, setText } from '../ui/dom.js';
import { visitorMessage } from './messages.js';
import type { Outcome, Study } from './study.js';

/** The model's summary and downloads, and its validation. */
export class ModelCards {
  readonly #validate = byId('validate', HTMLButtonElement);
  readonly #packed = byId('download', HTMLButtonElement);
  readonly #whole = byId('download-whole', HTMLButtonElement);
  readonly #downloaded = new WeakSet<Model>();
  #study: Study | undefined;
  #shown: Partial<Outcome> = {};

  constructor() {
    this.#packed.addEventListener('click', () => void this.#download(pack, ''));
    this.#whole.addEventListener(
      'click',
      () => void this.#download((model) => model.save(), '-whole'),
    );
    this.#validate.addEventListener('click', () => {
      if (this.#study?.validating === undefined) void this.#study?.validate();
      else this.#study.cancel();
    });
  }

  /** Whether closing the page would lose work under way, or a model that is nowhere else. */
  wouldLose({ busy, validating, shown, source }: Study): boolean {
    const unsaved = !!shown && shown.model !== source.model && !this.#downloaded.has(shown.model);
    return busy || validating !== undefined || unsaved;
  }

  show(study: Study): void {
    const { shown, source, validating, busy } = (this.#study = study);
    const model = shown?.model;
    byId('model-card', HTMLElement).hidden = !model;
    byId('trust', HTMLElement).hidden = !shown?.runs;
    this.#packed.disabled = this.#whole.disabled = this.#validate.disabled = busy;
    setText(this.#validate, validating === undefined ? 'Validate' : 'Cancel');
    const progress = byId('validation-progress', HTMLProgressElement);
    progress.hidden = validating === undefined;
    progress.value = validating ?? 0;

    if (model && (model !== this.#shown.model || shown.evaluation !== this.#shown.evaluation)) {
      const warnings = source.warnings?.filter(
        (text) => !model.info.training.warnings.includes(text),
      );
      const otherRuns = model === source.model && source.otherRuns ? [source.otherRuns] : [];
      fill(
        byId('summary', HTMLElement),
        notes([...otherRuns, ...(warnings ?? [])]),
        ...summary(model),
        shown.evaluation && evaluation(shown.evaluation, model.info, source.test?.name ?? ''),
      );
    }
    if (shown?.validation !== this.#shown.validation) {
      fill(
        byId('validation', HTMLElement),
        ...(shown?.validation ? validation(shown.validation) : []),
      );
    }
    this.#shown = { ...shown };
  }

  async #download(
    fileOf: (model: Model) => Uint8Array<ArrayBuffer> | Promise<Uint8Array<ArrayBuffer>>,
    suffix: string,
  ): Promise<void> {
    const { shown, source } = this.#study ?? {};
    if (!shown || !source) return;
    const problem = byId('download-problem', HTMLElement);
    try {
      download(
        await fileOf(shown.model),
        `${source.name.replace(/\.\w+$/, '')}${suffix}.safetensors`,
      );
      this.#downloaded.add(shown.model);
      setText(problem, '');
    } catch (error) {
      setText(problem, visitorMessage(error));
    }
  }
}
