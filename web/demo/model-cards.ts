import { download } from '../results/download.js';
import { evaluation } from '../results/evaluation.js';
import { notes } from '../results/parts.js';
import { summary } from '../results/summary.js';
import { validation } from '../results/validation.js';
import { byId, fill, setText } from '../ui/dom.js';
import type { Study } from './study.js';

/** The model's summary and download, and its validation. */
export class ModelCards {
  readonly #validate = byId('validate', HTMLButtonElement);
  readonly #download = byId('download', HTMLButtonElement);
  #study: Study | undefined;
  #shown: Partial<Pick<Study, 'model' | 'evaluation' | 'validation'>> = {};

  constructor() {
    this.#download.addEventListener('click', () => {
      if (!this.#study?.model) return;
      const name = this.#study.source.name.replace(/\.\w+$/, '');
      download(this.#study.model.save(), `${name}.safetensors`);
    });
    this.#validate.addEventListener('click', () => {
      if (this.#study?.validating === undefined) void this.#study?.validate();
      else this.#study.cancel();
    });
  }

  show(study: Study): void {
    const { model, source, validating } = (this.#study = study);
    byId('model-card', HTMLElement).hidden = !model;
    byId('trust', HTMLElement).hidden = !model || !!source.model;
    this.#download.disabled = study.busy;
    this.#validate.disabled = !study.canValidate;
    setText(this.#validate, validating === undefined ? 'Validate' : 'Cancel');
    const progress = byId('validation-progress', HTMLProgressElement);
    progress.hidden = validating === undefined;
    progress.value = validating ?? 0;

    if (model && (model !== this.#shown.model || study.evaluation !== this.#shown.evaluation)) {
      const warnings = source.warnings?.filter(
        (text) => !model.info.training.warnings.includes(text),
      );
      fill(
        byId('summary', HTMLElement),
        notes(warnings ?? []),
        ...summary(model),
        study.evaluation && evaluation(study.evaluation, model.info, 'test.json'),
      );
    }
    if (study.validation !== this.#shown.validation) {
      fill(
        byId('validation', HTMLElement),
        ...(study.validation ? validation(study.validation) : []),
      );
    }
    this.#shown = { model, evaluation: study.evaluation, validation: study.validation };
  }
}
