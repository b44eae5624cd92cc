import type { FidelityKind, Model, Prediction, Query } from 'ifc-surrogate';
import { h, render } from 'preact';

import { FieldPlot } from '../plot/field-plot.js';
import type { Mark, Probe } from '../plot/picture.js';
import { poseText, restPose, type Pose } from '../plot/pose.js';
import { plotStyles } from '../plot/styles.js';
import { adoptStyles, messageOf } from '../ui/dom.js';
import { download } from '../ui/download.js';
import { byName } from '../ui/inputs.js';
import { controlStyles, drawingStyles, themeStyles } from '../ui/styles.js';
import { FieldAttributes } from './attributes.js';
import { adoptEarlyProperties } from './base.js';
import { fileNames, fileOf } from './files.js';
import { label, usualPlaySeconds } from './parse.js';
import { Player } from './player.js';
import { QuantitySource } from './quantities.js';
import { SceneMaker, warningsOf, type Scene } from './scene.js';
import {
  readSettings,
  settingNames,
  type Choices,
  type Choose,
  type FileKind,
  type Marker,
  type Settings,
} from './settings.js';
import { ModelSource } from './shared-models.js';
import { fieldStyles } from './styles.js';
import { FieldView, type ViewProps } from './view.js';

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

const foldedText = 'No part has this shape: at these inputs it would fold over itself.';

/** Models with the same key take the same choices. */
function problemOf({ info }: Model): string {
  const inputs = info.inputs.map(({ name, categories }) => [name, categories]);
  return JSON.stringify([inputs, info.channels, info.fidelityKind, info.times.length > 0]);
}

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

  readonly #root = this.attachShadow({ mode: 'open' });
  readonly #pose: Pose = { ...restPose };
  readonly #plots = [this.#newPlot()];
  readonly #player = new Player(this, (time) => {
    this.chosen.time = `${time}`;
    this.#update();
  });
  readonly #source = new ModelSource(() => this.#schedule());
  readonly #quantities = new QuantitySource(() => this.#schedule());
  readonly #scenes = new SceneMaker();
  #given: Model | undefined;
  #marker: Marker | undefined;
  #shown: Model | undefined;
  /** What the choices were made for. Undefined if the page has set them. */
  #problem: string | undefined;
  #settings: Settings | undefined;
  #scene: Scene | undefined;
  #warnings: string[] = [];
  #error: Error | undefined;
  #scheduled = false;
  #releaseTimer: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    super();
    adoptStyles(this.#root, themeStyles, drawingStyles, controlStyles, plotStyles, fieldStyles);
  }

  /** The model on show. One that the page sets takes the place of `src`, and stays the page's. */
  get model(): Model | undefined {
    return this.#given ?? this.#source.model;
  }

  set model(model: Model | undefined) {
    // Taking the element's own model as the page's would free it. Preact clears a property with ''.
    this.#given = model && model !== this.#source.model ? model : undefined;
    this.#schedule();
  }

  /** The inputs by name, once there is a model. Set them by name or by position. */
  get inputs(): Record<string, number | string> | undefined {
    return this.#byName('inputs');
  }

  set inputs(inputs: Query | string | undefined) {
    this.#writeQuery('inputs', inputs);
  }

  /** Likewise those of the design to compare with. */
  get reference(): Record<string, number | string> | undefined {
    return this.#byName('reference');
  }

  set reference(inputs: Query | string | undefined) {
    this.#writeQuery('reference', inputs);
  }

  /** Supports, loads and notes on the picture: a list, or a function of a design's inputs. */
  get marks(): Marker | string | undefined {
    return this.#marker ?? this.getAttribute('marks') ?? undefined;
  }

  set marks(marks: Marker | readonly Mark[] | string | undefined) {
    this.#marker = typeof marks === 'function' ? marks : undefined;
    this.write('marks', typeof marks === 'object' ? JSON.stringify(marks) : !this.#marker && marks);
    this.#schedule();
  }

  /** All that a person has set with the controls, as the texts of attributes, to keep in a link. */
  get choices(): Choices {
    return { ...this.chosen };
  }

  set choices(choices: Choices | undefined) {
    if (JSON.stringify(choices ?? {}) === JSON.stringify(this.chosen)) return;
    this.chosen = { ...choices };
    this.#problem = undefined;
    this.#schedule();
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
    return this.#scene?.design.result.prediction;
  }

  /** Why there is no prediction, when something has gone wrong. */
  get error(): Error | undefined {
    return this.#error;
  }

  /** What is on show as a PNG, its inputs and figures as CSV, or its nodes' values as CSV. */
  async file(kind: FileKind): Promise<Blob> {
    if (this.#scheduled) await Promise.resolve();
    const figure = this.#root.querySelector('.figure');
    if (!this.#scene || !figure) throw new Error('There is no prediction to save');
    return fileOf(kind, this.#scene, this.#warnings, figure);
  }

  connectedCallback(): void {
    clearTimeout(this.#releaseTimer);
    adoptEarlyProperties(this);
    for (const plot of this.#plots) plot.connect();
    this.#schedule();
  }

  disconnectedCallback(): void {
    for (const plot of this.#plots) plot.disconnect();
    this.#player.run(undefined);
    this.#releaseTimer = setTimeout(() => this.#source.use(undefined), releaseDelay);
  }

  attributeChangedCallback(name: string): void {
    delete this.chosen[name as keyof Choices];
    // These say in two ways where one cut lies.
    if (name === 'slice' || name === 'slice-axis') delete this.chosen.cut;
    // Setting src again retries a load that failed.
    if (name === 'src') this.#source.forgetFailure();
    this.#schedule();
  }

  #byName(key: 'inputs' | 'reference'): Record<string, number | string> | undefined {
    const { model } = this;
    return model && byName(model.info.inputs, readSettings(this, this.chosen, model).settings[key]);
  }

  #writeQuery(name: string, query: Query | string | undefined): void {
    const plain = ArrayBuffer.isView(query) ? Array.from(query as ArrayLike<number>) : query;
    this.write(name, plain && typeof plain === 'object' ? JSON.stringify(plain) : plain);
  }

  #label(kind: FidelityKind): number | undefined {
    const [text, info] = [this.read(kind), this.model?.info];
    if (text !== null) return label(text);
    return info?.fidelityKind === kind ? info.levels.at(-1)?.label : undefined;
  }

  #emit(type: string, detail?: unknown): void {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  #newPlot(): FieldPlot {
    const onPick = ({ position }: Probe): void => {
      const { time, probe } = this.#settings ?? {};
      if (time !== undefined && probe !== 'none' && !this.hideControls)
        this.#choose({ probe: position.join() });
    };
    const onSteer = (done: boolean): void => {
      this.chosen.camera = poseText(this.#pose);
      for (const plot of this.#plots) plot.drawSoon();
      if (!done) return;
      this.#schedule();
      this.#choose({});
    };
    const onProbe = (probe: Probe | undefined): void => this.#scene && this.#emit('probe', probe);
    return new FieldPlot({ onProbe, onPick, onSteer }, this.#pose);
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

  #update(): void {
    this.#source.use(this.#given ? undefined : this.src);
    const [model, previous, previousError] = [this.model, this.prediction, this.#error];
    const isNewModel = model !== this.#shown;
    this.#shown = model;
    const dropsChoices = !!model && (isNewModel || !this.#problem) && this.#changesProblem(model);
    if (dropsChoices) this.chosen = {};
    [this.#settings, this.#scene, this.#error, this.#warnings] = [
      undefined,
      undefined,
      undefined,
      [],
    ];
    try {
      if (this.#source.error) throw this.#source.error;
      if (model) this.#predict(model);
    } catch (error) {
      this.#error = error instanceof Error ? error : new Error(messageOf(error));
    }
    if (!this.#scene) this.#quantities.use(undefined);
    this.#draw();

    const { prediction, error } = this;
    if (model && isNewModel) this.#emit('load');
    if (prediction && prediction !== previous) this.#emit('predict', prediction);
    if (error && error.message !== previousError?.message) this.#emit('error', error);
    if (dropsChoices) this.#choose({});
  }

  /** A retrained model keeps what was set with the controls, and one of another problem does not. */
  #changesProblem(model: Model): boolean {
    const earlier = this.#problem;
    this.#problem = problemOf(model);
    return !!earlier && earlier !== this.#problem && Object.keys(this.chosen).length > 0;
  }

  #predict(model: Model): void {
    const { settings, faults } = readSettings(this, this.chosen, model);
    this.#settings = settings;
    settings.marker = this.#marker;
    const fault = faults.find(({ chosen }) => !chosen);
    if (fault) throw new Error(fault.message);
    // Somebody who asks for less motion starts it by hand.
    if (settings.play && !this.chosen.play && matchMedia('(prefers-reduced-motion)').matches)
      settings.play = 0;
    this.#quantities.use(settings.quantities.length > 0 ? model : undefined);
    this.#scene = this.#scenes.make(model, settings, this.#quantities, !this.hideControls);
    this.#warnings = [...faults.map(({ message }) => message), ...warningsOf(this.#scene)];
    Object.assign(this.#pose, settings.pose);
  }

  #message(): ViewProps['message'] {
    const [scene, error] = [this.#scene, this.#error];
    if (error) return { text: error.message, isError: true, ofLoading: !!this.#source.error };
    if (scene)
      return scene.design.folded || scene.reference?.folded ? { text: foldedText } : undefined;
    return { text: this.placeholder ?? (this.src ? 'Loading the model…' : 'No model') };
  }

  #draw(): void {
    const [model, settings, plots, message] = [
      this.model,
      this.#settings,
      this.#plots,
      this.#message(),
    ];
    const scene = message ? undefined : this.#scene;
    while (plots.length < (scene?.panes.length ?? 1))
      plots[plots.push(this.#newPlot()) - 1].connect();
    const controls =
      model && settings && !this.hideControls
        ? {
            model,
            settings,
            design: this.#scene?.design,
            choose: this.#choose,
            togglePlay: () => this.#togglePlay(),
            save: (kind: FileKind) =>
              void this.file(kind).then((blob) => download(blob, fileNames[kind])),
          }
        : undefined;
    const retry = (): void => {
      this.#source.forgetFailure();
      this.#quantities.use(undefined);
      this.#schedule();
    };
    render(
      h(FieldView, { plots, scene, message, warnings: this.#warnings, controls, retry }),
      this.#root,
    );
    plots.forEach((plot, k) => {
      plot.describe(`${this.alt ?? 'Predicted field'}${k > 0 ? ', for the reference' : ''}`);
      plot.show(scene?.panes[k]?.picture);
    });
    const { time = NaN, play: seconds } = (scene && settings) ?? {};
    this.#player.run(model && seconds ? { span: model.info.timeSpan, seconds, time } : undefined);
  }

  readonly #choose: Choose = (texts, done = true) => {
    if (Object.entries(texts).some(([name, text]) => text !== this.read(name))) {
      Object.assign(this.chosen, texts);
      this.#update();
      this.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
    }
    if (done) this.dispatchEvent(new Event('change', { bubbles: true }));
  };

  #togglePlay(): void {
    const seconds = Number(this.getAttribute('play')) || usualPlaySeconds;
    const wanted = this.#settings?.play ? 0 : seconds;
    // The attribute may already say so, and be held back for less motion.
    this.chosen.play = '';
    this.#choose({ play: `${wanted}` });
  }
}
