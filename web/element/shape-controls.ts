import { boundsOf, cutOf, kindOf } from '../plot/geometry.js';
import { dimensionsOf, type Picture } from '../plot/picture.js';
import { Choice } from '../ui/choice.js';
import { fill, html } from '../ui/dom.js';
import { clamp } from '../ui/numbers.js';
import { Slider } from '../ui/slider.js';
import { displacements } from './channels.js';
import { usualDeformScale } from './model-picture.js';
import type { Result } from './result.js';
import type { SettingName } from './settings.js';

/** `done` is true once the person has let go. */
export type Choose = (texts: Partial<Record<SettingName, string>>, done?: boolean) => void;

/** Holds a control, and makes another whenever its description changes. */
class Slot<Control extends { root: HTMLElement }> {
  readonly root = html('div', { class: 'extras' });
  #key = 'false';
  #control: Control | undefined;

  /** A description of false empties it. */
  show(description: unknown, make: () => Control): Control | undefined {
    const key = JSON.stringify(description);
    if (key !== this.#key) {
      [this.#key, this.#control] = [key, description === false ? undefined : make()];
      fill(this.root, this.#control?.root);
    }
    return this.#control;
  }
}

/** The controls that depend on what is drawn: the cut, and the deformation. */
export class ShapeControls {
  readonly #axis = new Slot<Choice<string>>();
  readonly #place = new Slot<Slider>();
  readonly #vector = new Slot<Choice<string>>();
  readonly #scale = new Slot<Slider>();
  readonly roots = [this.#axis, this.#place, this.#vector, this.#scale].map((slot) => slot.root);

  constructor(readonly choose: Choose) {}

  showCut(picture: Picture): void {
    const isSolid = kindOf(picture) === 'solid';
    const cut = cutOf(picture);
    const bounds = boundsOf(picture);
    const titles = picture.axes ?? [];
    const cutAt = (axis: number, place: number, done = true): void => {
      const [from, to] = bounds[axis];
      const slice = String(clamp((place - from) / (to - from) || 0, 0, 1));
      this.choose({ 'slice-axis': String(axis), slice, cut: String(place) }, done);
    };
    const options = bounds.map(
      (_, k) => [String(k), titles[k]?.replace(/ \[.*/, '') ?? `axis ${k}`] as const,
    );
    const chooseAxis = (axis: string): void =>
      axis === 'none'
        ? this.choose({ 'slice-axis': axis })
        : cutAt(+axis, (bounds[+axis][0] + bounds[+axis][1]) / 2);
    this.#axis
      .show(
        dimensionsOf(picture) === 3 && (isSolid || !!cut) && [options, bounds, isSolid],
        () =>
          new Choice('Cut', isSolid ? [['none', 'none'], ...options] : options, chooseAxis, {
            titled: true,
          }),
      )
      ?.select(String(cut?.axis ?? 'none'));

    const axis = cut?.axis ?? 0;
    const slider = this.#place.show(!!cut && [axis, titles[axis], bounds[axis]], () => {
      const name = `cut at ${titles[axis] ?? `axis ${axis}`}`;
      return new Slider({
        name,
        ends: bounds[axis],
        onInput: (place, done) => cutAt(axis, place, done),
      });
    });
    if (slider && cut) slider.value = cut.place;
  }

  showDeformation(result: Result): void {
    const { model, settings } = result;
    const names = settings.shape ? [] : [...displacements(model.info).keys()];
    this.#vector
      .show(names.length > 0 && names, () => {
        const options = ['none', ...names].map((name) => [name, name] as const);
        return new Choice('Deform by', options, (deform) => this.choose({ deform }), {
          titled: true,
        });
      })
      ?.select(settings.deform ?? 'none');

    const usual = names.length > 0 ? usualDeformScale(result) : undefined;
    const onInput = (scale: number, done: boolean): void =>
      this.choose({ 'deform-scale': String(scale) }, done);
    const slider = this.#scale.show(
      usual ?? false,
      () => new Slider({ name: 'deformation ×', ends: [0, 2 * (usual ?? 1)], onInput }),
    );
    if (slider) slider.value = settings.deformScale ?? usual ?? 1;
  }
}
