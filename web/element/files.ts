import { inputText } from '../ui/captions.js';
import type { Scene } from './scene.js';
import type { FileKind } from './settings.js';
import { snapshotOf } from './snapshot.js';
import { fieldFile, numbersFile } from './tables.js';

export const fileNames: Record<FileKind, string> = {
  picture: 'picture.png',
  numbers: 'numbers.csv',
  field: 'field.csv',
};

export async function fileOf(
  kind: FileKind,
  scene: Scene,
  warnings: string[],
  figure: Element,
): Promise<Blob> {
  if (kind !== 'picture') return kind === 'field' ? fieldFile(scene) : numbersFile(scene, warnings);
  const { model, settings } = scene.design.result;
  const { inputs, level, time } = model.captions;
  const stated = [
    [level, settings.label],
    [time, settings.time],
  ] as const;
  return snapshotOf(figure, [
    ...settings.inputs.map((value, i) => inputText(model.info.inputs[i], inputs[i], value)),
    ...stated.flatMap(([caption, value]) =>
      value === undefined ? [] : inputText(undefined, caption, value),
    ),
  ]);
}
