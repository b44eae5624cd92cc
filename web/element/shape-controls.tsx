// The controls that depend on what is drawn.
import type { VNode } from 'preact';

import { cutOf, kindOf, ownBounds } from '../plot/geometry.js';
import { dimensionsOf, type Picture } from '../plot/picture.js';
import { Choice } from '../ui/choice.js';
import { clamp } from '../ui/numbers.js';
import { Slider } from '../ui/slider.js';
import { displacements } from './channels.js';
import { usualDeformScale } from './model-picture.js';
import type { Result } from './result.js';
import type { Choose } from './settings.js';

export function CutControls({
  picture,
  choose,
}: {
  picture: Picture;
  choose: Choose;
}): VNode | null {
  const [isSolid, cut] = [kindOf(picture) === 'solid', cutOf(picture)];
  if (dimensionsOf(picture) < 3 || !(isSolid || cut)) return null;
  const bounds = ownBounds(picture);
  const titles = bounds.map((_, k) => picture.axes?.[k] ?? `axis ${k}`);
  const axes = titles.map((title, k) => [`${k}`, title.replace(/ \[.*/, '')] as const);
  const cutAt = (axis: number, place: number, done: boolean): void => {
    const [from, to] = bounds[axis];
    const slice = `${Number(clamp((place - from) / (to - from) || 0, 0, 1).toFixed(4))}`;
    choose({ 'slice-axis': `${axis}`, slice, cut: `${place}` }, done);
  };
  return (
    <>
      <Choice
        titled
        name="Cut"
        options={isSolid ? [['none', 'none'], ...axes] : axes}
        value={`${cut?.axis ?? 'none'}`}
        onChoose={(axis) => {
          const ends = bounds.at(Number(axis));
          if (axis === 'none' || !ends) choose({ 'slice-axis': axis });
          else cutAt(Number(axis), Number(((ends[0] + ends[1]) / 2).toPrecision(7)), true);
        }}
      />
      {cut && (
        <Slider
          name={`Cut at ${titles[cut.axis]}`}
          ends={bounds[cut.axis]}
          value={cut.place}
          onInput={(place, done) => cutAt(cut.axis, place, done)}
        />
      )}
    </>
  );
}

export function DeformControls({
  result,
  choose,
}: {
  result: Result;
  choose: Choose;
}): VNode | null {
  const { model, settings } = result;
  const vectors = settings.shape ? [] : [...displacements(model.info)];
  if (vectors.length === 0) return null;
  const titles = vectors.map(([name, [first]]) => {
    const title = model.captions.channels[first].title.replace(/[\W_]*(x|0|1)$/i, '');
    return [name, title || name] as const;
  });
  const usual =
    settings.deform === undefined ? undefined : usualDeformScale(model, settings.deform);
  return (
    <>
      <Choice
        titled
        name="Deform by"
        options={[['none', 'none'], ...titles]}
        value={settings.deform ?? 'none'}
        onChoose={(deform) => choose({ deform })}
      />
      {usual !== undefined && (
        <Slider
          name="Deformation ×"
          ends={[0, 2 * usual]}
          value={settings.deformScale ?? usual}
          onInput={(scale, done) => choose({ 'deform-scale': `${scale}` }, done)}
        />
      )}
    </>
  );
}
