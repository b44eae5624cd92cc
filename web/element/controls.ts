import type { ModelInfo } from 'ifc-surrogate';

import { dimensionsOf, squeeze, type Picture } from '../plot/picture.js';
import { Choice } from '../ui/choice.js';
import { html } from '../ui/dom.js';
import { Menu } from '../ui/menu.js';
import { Slider } from '../ui/slider.js';
import { allChannels } from './channels.js';
import { TimeBar } from './player.js';
import type { Result } from './result.js';
import type { SettingName, Settings } from './settings.js';
import { ShapeControls, type Choose } from './shape-controls.js';

/** From the coarsest level to twice as fine as the finest, or to half the span past it. */
function fidelitySlider(info: ModelInfo, choose: Choose): Slider {
  const kind = info.fidelityKind;
  const marks = info.levels.map((level) => level.label);
  const [coarsest, finest] = [marks[0], marks[marks.length - 1]];
  const beyond = { mesh: 2 * finest, spacing: finest / 2, fidelity: 1.5 * finest - coarsest / 2 };
  return new Slider({
    name: kind,
    ends: [coarsest, beyond[kind]],
    log: kind !== 'fidelity',
    marks,
    onInput: (value, done) => choose({ [kind]: String(value) }, done),
  });
}

/** The sliders and switches of one model. */
export class Controls {
  readonly root: HTMLElement;
  /** Goes under the plot. */
  readonly time: TimeBar | undefined;
  readonly #channels: string[];
  readonly #inputs: (Slider | Menu)[];
  readonly #fidelity: Slider | undefined;
  readonly #limit = html('input', { type: 'checkbox' });
  readonly #limitLabel: number;
  readonly #channel: Choice<string>;
  readonly #view: Choice<Settings['view']>;
  readonly #shape: ShapeControls;

  constructor(info: ModelInfo, choose: Choose, togglePlay: () => void) {
    const { inputs, levels, fidelityKind } = info;
    const chooser = (name: SettingName) => (value: string) => choose({ [name]: value });
    this.#channels = allChannels(info);
    const chooseInputs = (done = true): void =>
      choose({ inputs: this.#inputs.map((control) => control.value).join() }, done);
    this.#inputs = inputs.map(({ name, low, high, kind, logarithmic, categories, values }) =>
      kind === 'category'
        ? new Menu(name, categories, values, chooseInputs)
        : new Slider({
            name,
            ends: [low, high],
            log: logarithmic,
            integer: kind === 'whole',
            onInput: (_, done) => chooseInputs(done),
          }),
    );
    this.#fidelity = levels.length > 1 ? fidelitySlider(info, choose) : undefined;
    this.#limitLabel = fidelityKind === 'spacing' ? 0 : Infinity;
    this.#limit.addEventListener('input', (event) => {
      event.stopPropagation();
      const label = this.#limit.checked ? this.#limitLabel : levels[levels.length - 1].label;
      choose({ [fidelityKind]: String(label) });
    });
    this.#channel = new Choice(
      'Channel',
      this.#channels.map((name) => [name, name]),
      chooser('channel'),
    );
    this.#view = new Choice(
      'View',
      [
        ['mean', 'Prediction'],
        ['std', 'Std. deviation'],
      ],
      chooser('view'),
    );
    this.time = info.times.length > 0 ? new TimeBar(info, choose, togglePlay) : undefined;
    this.#shape = new ShapeControls(choose);
    const hasLimit = info.hasLimit && fidelityKind !== 'fidelity';
    this.root = html(
      'div',
      { class: 'controls', part: 'controls' },
      ...this.#inputs.map((control) => control.root),
      this.#fidelity?.root,
      hasLimit && html('label', { class: 'limit' }, this.#limit, 'Converged limit'),
      ...this.#shape.roots,
      this.#channel.root,
      this.#view.root,
    );
  }

  showQuery({ inputs, label, channel, view }: Settings): void {
    this.#inputs.forEach((control, i) => (control.value = inputs[i]));
    if (this.#fidelity) this.#fidelity.value = label;
    this.#limit.checked = label === this.#limitLabel;
    this.#channel.select(this.#channels[channel]);
    this.#view.select(view);
  }

  /** Offers the switches that suit the picture, and flags the sliders that extrapolate. */
  showResult(result: Result, picture: Picture, outsideInputs: boolean[]): void {
    const drawn = squeeze(picture);
    const dimensions = dimensionsOf(drawn);
    this.#inputs.forEach((control, i) => {
      if (control instanceof Slider) control.flagged = outsideInputs[i];
    });
    if (this.#fidelity) this.#fidelity.flagged = result.prediction.extrapolation.beyondFidelities;
    const { time = NaN, play } = result.settings;
    this.time?.show(time, play > 0, result.prediction.extrapolation.timesOutside > 0);
    this.#view.root.hidden = dimensions === 0;
    this.#channel.root.hidden = picture.shape?.length === 0 || this.#channels.length < 2;
    this.#shape.showCut(drawn);
    this.#shape.showDeformation(result);
  }
}
