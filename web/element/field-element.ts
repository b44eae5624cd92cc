import type { FidelityKind, Model, Prediction, Query } from 'ifc-surrogate';

import type { Probe } from '../plot/picture.js';
import { wordOf } from '../ui/inputs.js';
import { messageOf } from '../ui/dom.js';
import { FieldAttributes } from './attributes.js';
import { adoptEarlyProperties } from './base.js';
import { Controls } from './controls.js';
import { Player } from './player.js';
import { predictFor, type Result } from './result.js';
import { parseLabel, readSettings, settingNames, usualPlaySeconds } from './settings.js';
import type { Choose } from './shape-controls.js';
import { leaseModel, type Lease } from './shared-models.js';
import { FieldView } from './view.js';

export interface IfcFieldEventMap extends Omit<HTMLElementEventMap, 'error'> {
  predict: CustomEvent<Prediction<Float64Array>>;
  probe: CustomEvent<Probe | null>;
  error: CustomEvent<Error>;
}

type Listen = <Type extends keyof IfcFieldEventMap>(
  type: Type,
  listener: (this: IfcFieldElement, event: IfcFieldEventMap[Type]) => unknown,
  options?: boolean | AddEventListenerOptions,
) => void;

/** Keeps the model a moment after removal, so that moving the element costs no download. */
const releaseDelay = 1000;

/** `<ifc-field>` shows a model's prediction, with controls for its inputs and fidelity. */
export class IfcFieldElement extends FieldAttributes {
  static readonly observedAttributes = [
    'src',
    'alt',
    'placeholder',
    'hide-controls',
    ...settingNames,
  ];

  declare addEventListener: Listen & HTMLElement['addEventListener'];
  declare removeEventListener: Listen & HTMLElement['removeEventListener'];

  readonly #view = new FieldView(
    this.attachShadow({ mode: 'open' }),
    (probe) => {
      if (this.#result) this.#emit('probe', probe);
    },
    ({ position }) => {
      const { time, probe } = this.#result?.settings ?? {};
      if (time !== undefined && probe !== 'none' && !this.hideControls)
        this.#choose({ probe: position.join() });
    },
  );
  readonly #player = new Player(this, (time) => {
    this.chosen.set('time', String(time));
    this.#update();
  });
  #given: Model | undefined;
  #source: { src: string; lease: Lease; model?: Model; error?: unknown } | undefined;
  #shown: Model | undefined;
  #controls: { layout: string; controls: Controls } | undefined;
  #result: Result | undefined;
  #error: Error | undefined;
  #scheduled = false;
  #releaseTimer: ReturnType<typeof setTimeout> | undefined;

  /** The model on show. One that the page sets takes the place of `src`, and stays the page's. */
  get model(): Model | undefined {
    return this.#given ?? this.#source?.model;
  }

  set model(model: Model | undefined) {
    // Taking the element's own model as the page's would free it.
    this.#given = model === this.#source?.model ? undefined : (model ?? undefined);
    this.#schedule();
  }

  /** The inputs by name, once there is a model. Set them by name or by position. */
  get inputs(): Record<string, number | string> | undefined {
    const info = this.model?.info;
    if (!info) return undefined;
    const { inputs } = readSettings((name) => (name === 'inputs' ? this.read(name) : null), info);
    return Object.fromEntries(
      info.inputs.map((input, i) => [input.name, wordOf(input, inputs[i]) ?? inputs[i]]),
    );
  }

  set inputs(inputs: Query | string | undefined) {
    const plain = ArrayBuffer.isView(inputs) ? Array.from(inputs as ArrayLike<number>) : inputs;
    this.write('inputs', plain && typeof plain === 'object' ? JSON.stringify(plain) : plain);
  }

  get mesh(): number | undefined {
    return this.#label('mesh');
  }

  set mesh(mesh: number | undefined) {
    this.write('mesh', mesh);
  }

  get spacing(): number | undefined {
    return this.#label('spacing');
  }

  set spacing(spacing: number | undefined) {
    this.write('spacing', spacing);
  }

  get fidelity(): number | undefined {
    return this.#label('fidelity');
  }

  set fidelity(fidelity: number | undefined) {
    this.write('fidelity', fidelity);
  }

  /** The prediction on show: all channels, with their standard deviation. */
  get prediction(): Prediction<Float64Array> | undefined {
    return this.#result?.prediction;
  }

  /** Why there is no prediction, when something has gone wrong. */
  get error(): Error | undefined {
    return this.#error;
  }

  connectedCallback(): void {
    clearTimeout(this.#releaseTimer);
    adoptEarlyProperties(this);
    this.#view.plot.connect();
    this.#schedule();
  }

  disconnectedCallback(): void {
    this.#view.plot.disconnect();
    this.#player.run(undefined);
    this.#releaseTimer = setTimeout(() => this.#useSource(undefined), releaseDelay);
  }

  attributeChangedCallback(name: string): void {
    this.chosen.delete(name);
    // These say in two ways where one cut lies.
    if (name === 'slice' || name === 'slice-axis') this.chosen.delete('cut');
    // Setting src again retries a load that failed.
    if (name === 'src' && this.#source?.error) this.#useSource(undefined);
    this.#schedule();
  }

  #label(kind: FidelityKind): number | undefined {
    const [text, info] = [this.read(kind), this.model?.info];
    if (text !== null) return parseLabel(text);
    return info?.fidelityKind === kind ? info.levels.at(-1)?.label : undefined;
  }

  #emit(type: string, detail?: unknown): void {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  /** Changes made together give one prediction. */
  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    queueMicrotask(() => {
      this.#scheduled = false;
      if (this.isConnected) this.#update();
    });
  }

  #useSource(src: string | undefined): void {
    if (src === this.#source?.src) return;
    this.#source?.lease.release();
    this.#source = src ? { src, lease: leaseModel(src) } : undefined;
    const source = this.#source;
    void source?.lease.model
      .then(
        (model) => (source.model = model),
        (error: unknown) => (source.error = error),
      )
      .then(() => this.#schedule());
  }

  #update(): void {
    this.#useSource(this.#given ? undefined : this.src);
    this.#view.plot.describe(this.alt ?? 'Predicted field');
    const [model, previous, previousError] = [this.model, this.#result, this.#error];
    const isNewModel = model !== this.#shown;
    this.#shown = model;
    this.#result = this.#error = undefined;
    try {
      const controls = model && this.#controlsFor(model);
      this.#view.setControls(this.hideControls ? undefined : controls);
      if (this.#source?.error) throw this.#source.error;
      if (model && controls) {
        const settings = readSettings(this.read, model.info);
        // Somebody who asks for less motion starts it by hand.
        if (
          !this.chosen.has('play') &&
          settings.play &&
          matchMedia('(prefers-reduced-motion)').matches
        )
          settings.play = 0;
        controls.showQuery(settings);
        this.#result = predictFor(model, settings, previous);
        this.#view.showResult(this.#result);
      } else {
        this.#view.showMessage(
          this.placeholder ?? (this.#source ? 'Loading the model…' : 'No model'),
        );
      }
    } catch (error) {
      this.#result = undefined;
      this.#error = error instanceof Error ? error : new Error(messageOf(error));
      this.#view.showMessage(this.#error.message, true);
    }

    const { time = NaN, play: seconds } = this.#result?.settings ?? {};
    this.#player.run(model && seconds ? { span: model.info.timeSpan, seconds, time } : undefined);
    const [prediction, error] = [this.prediction, this.error];
    if (model && isNewModel) this.#emit('load');
    if (prediction && prediction !== previous?.prediction) this.#emit('predict', prediction);
    if (error && error.message !== previousError?.message) this.#emit('error', error);
  }

  readonly #choose: Choose = (texts, done = true) => {
    const changed = Object.entries(texts).filter(([name, text]) => text !== this.read(name));
    if (changed.length > 0) {
      for (const [name, text] of changed) this.chosen.set(name, text);
      this.#update();
      this.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
    }
    if (done) this.dispatchEvent(new Event('change', { bubbles: true }));
  };

  #togglePlay(): void {
    const seconds = Number(this.getAttribute('play')) || usualPlaySeconds;
    const wanted = this.#result?.settings.play ? 0 : seconds;
    // The attribute may already say so, and be held back for less motion.
    this.chosen.set('play', '');
    this.#choose({ play: String(wanted) });
  }

  /** A retrained model of the same problem keeps the controls, and what was set with them. */
  #controlsFor({ info }: Model): Controls {
    const labels = info.levels.map((level) => level.label);
    const layout = JSON.stringify([
      info.inputs,
      info.channels,
      info.derived,
      info.fidelityKind,
      labels,
      info.hasLimit,
      info.times.length > 0 && [info.timeSpan, info.timeUnit],
    ]);
    if (this.#controls?.layout !== layout) {
      this.chosen.clear();
      const controls = new Controls(info, this.#choose, () => this.#togglePlay());
      this.#controls = { layout, controls };
    }
    return this.#controls.controls;
  }
}
