import type { FidelityKind, Model, ModelInfo } from 'ifc-surrogate';

import { colormaps } from '../plot/colour.js';
import { scales, type Mark, type Picture } from '../plot/picture.js';
import { readPose, restPose, type Pose } from '../plot/pose.js';
import { messageOf } from '../ui/dom.js';
import { middleOf } from '../ui/inputs.js';
import { allChannels, displacements } from './channels.js';
import * as parse from './parse.js';

export const fidelityKinds: readonly FidelityKind[] = ['mesh', 'spacing', 'fidelity'];

/** The settings that a person can make with the controls. */
export const choiceNames = [
  ...fidelityKinds,
  'inputs',
  'channel',
  'view',
  'slice',
  'slice-axis',
  'cut',
  'time',
  'play',
  'probe',
  'deform',
  'deform-scale',
  'scale',
  'compare',
  'reference',
  'camera',
] as const;
export type Choices = Partial<Record<(typeof choiceNames)[number], string>>;

/** `done` is true once the person has let go. */
export type Choose = (texts: Choices, done?: boolean) => void;

/** The attributes that say what to predict and how to draw it. */
export const settingNames = [
  ...choiceNames,
  'shape',
  'quantities',
  'marks',
  'colormap',
  'min',
  'max',
  'axis-scale',
  'axes',
  'extent',
  'origin',
  'transpose',
] as const;
export type SettingName = (typeof settingNames)[number];

export const comparisons = ['none', 'side', 'difference'] as const;

export type FileKind = 'picture' | 'numbers' | 'field';

export type Marker = (inputs: Record<string, number | string>) => readonly Mark[];

export interface Settings {
  inputs: number[];
  label: number;
  shape: number[] | undefined;
  channel: number;
  view: 'mean' | 'std';
  /** Undefined unless the model is a series. */
  time: number | undefined;
  /** The seconds that a loop takes, or 0. */
  play: number;
  probe: number[] | 'none' | undefined;
  quantities: string[];
  deform: string | undefined;
  deformScale: number | undefined;
  compare: (typeof comparisons)[number];
  /** The inputs of the design to compare with. */
  reference: number[];
  pose: Pose;
  marker?: Marker | undefined;
  look: Omit<Picture, 'values'>;
}

/** Why a setting cannot be used. */
export interface Fault {
  /** Whether it was a choice, and not an attribute. */
  chosen: boolean;
  message: string;
}

/** A choice comes before its attribute. Whatever cannot be used is passed over, as a fault. */
export function readSettings(
  element: Element,
  choices: Choices,
  model: Model,
): { settings: Settings; faults: Fault[] } {
  const { info } = model;
  const faults: Fault[] = Object.keys(choices)
    .filter((name) => !(choiceNames as readonly string[]).includes(name))
    .map((name) => ({ chosen: true, message: `There is no setting called "${name}".` }));
  const optional = <T>(name: SettingName, read: (text: string) => T): T | undefined => {
    const choice = choiceNames.find((own) => own === name);
    const texts = [choice && choices[choice], element.getAttribute(name) ?? undefined];
    for (const [place, text] of texts.entries()) {
      try {
        if (text !== undefined) return read(text);
      } catch (wanted) {
        const message = `${name}="${text}" cannot be used: ${messageOf(wanted)}.`;
        faults.push({ chosen: place === 0, message });
      }
    }
    return undefined;
  };
  const choice = <V extends string>(name: SettingName, values: readonly V[]): V | undefined =>
    optional(name, (text) => parse.oneOf(text, values));
  const ofSeries = <T>(name: SettingName, read: (text: string) => T): T | undefined =>
    optional(name, (text) =>
      info.times.length > 0 ? read(text) : parse.refuse('a model whose runs are series of fields'),
    );
  const inputs = (name: SettingName): number[] =>
    optional(name, (text) => parse.inputs(text, model)) ?? info.inputs.map(middleOf);
  const axis = choice('slice-axis', ['0', '1', '2', 'none']);
  const deform = choice('deform', [...displacements(info).keys(), 'none']);
  const labels = fidelityKinds.map((kind) => optional(kind, (text) => readLabel(text, kind, info)));
  const settings: Settings = {
    inputs: inputs('inputs'),
    label: labels.find((label) => label !== undefined) ?? info.levels[info.levels.length - 1].label,
    shape: optional('shape', parse.shape),
    channel: optional('channel', (text) => parse.channel(text, allChannels(info), model)) ?? 0,
    view: choice('view', ['mean', 'std']) ?? 'mean',
    time: ofSeries('time', parse.finite) ?? info.times.at(-1),
    play: ofSeries('play', parse.play) ?? 0,
    probe: ofSeries('probe', parse.probe),
    quantities: optional('quantities', (text) => parse.list(text, ';').filter(Boolean)) ?? [],
    deform: deform === 'none' ? undefined : deform,
    deformScale: optional('deform-scale', parse.finite),
    compare:
      choice('compare', comparisons) ?? (element.hasAttribute('reference') ? 'side' : 'none'),
    reference: inputs('reference'),
    pose: optional('camera', readPose) ?? restPose,
    look: {
      colormap: choice('colormap', colormaps),
      origin: choice('origin', ['bottom', 'top']),
      transpose: element.hasAttribute('transpose'),
      min: optional('min', parse.finite),
      max: optional('max', parse.finite),
      scale: choice('scale', scales),
      axisScale: choice('axis-scale', scales) ?? (info.logarithmicAxis ? 'log' : undefined),
      axes: optional('axes', parse.list),
      extent: optional('extent', parse.extent),
      marks: optional('marks', (text) => parse.marks(text, info.grid.dimensions)),
      ...(axis !== 'none' && {
        slice: optional('slice', parse.share),
        cut: optional('cut', parse.finite),
        sliceAxis: axis && Number(axis),
      }),
    },
  };
  return { settings, faults };
}

function readLabel(text: string, kind: FidelityKind, { fidelityKind }: ModelInfo): number {
  if (kind !== fidelityKind)
    parse.refuse(`${fidelityKind}, which is how this model's levels are labelled`);
  const label = parse.label(text);
  return Number.isNaN(label) ? parse.refuse('a number') : label;
}
