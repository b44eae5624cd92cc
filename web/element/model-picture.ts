// Turns a prediction into a picture, with the names and the proportions that the model knows.
import { range } from 'd3-array';
import type { Caption, Model } from 'ifc-surrogate';

import {
  boundsOfPoints,
  flatAxis,
  longestSide,
  positionOf,
  visibleMove,
} from '../plot/geometry.js';
import { remembered } from '../plot/memo.js';
import type { Picture } from '../plot/picture.js';
import { heading } from '../ui/captions.js';
import { byName, middleOf } from '../ui/inputs.js';
import { rangeOf, type Range } from '../ui/numbers.js';
import { allChannels, displacements } from './channels.js';
import { responsesOf } from './responses.js';
import type { Result } from './result.js';

function pairs(ends: readonly number[]): Range[] | undefined {
  return ends.length > 0 ? range(0, ends.length, 2).map((i) => [ends[i], ends[i + 1]]) : undefined;
}

/** An array's axes are not x, y and z until something says so. */
function axisCaption({ info: { grid, captions: stated }, captions }: Model, axis: number): Caption {
  const own = captions.axes[axis];
  const isKnown = grid.axisNames[axis] || stated.some(({ name }) => name === own.name);
  if (isKnown || grid.unstructured || grid.extent.length > 0) return own;
  return { name: '', title: grid.dimensions === 1 ? 'Position' : `Axis ${axis}`, unit: own.unit };
}

function domainOf({ info, coords, corners }: Model): readonly Range[] | undefined {
  const points = (corners ?? coords)?.values;
  return (
    pairs(info.shapeExtent) ??
    (points ? boundsOfPoints(points, info.grid.dimensions) : pairs(info.grid.extent))
  );
}

/** The model's axes that a picture has. A grid with too few skips the one that a mesh is flat along. */
function axesOf({ model, settings }: Result): number[] {
  const { dimensions } = model.info.grid;
  const domain = domainOf(model);
  const skipped =
    domain && (settings.shape?.length ?? dimensions) < dimensions ? flatAxis(domain) : -1;
  return range(dimensions).filter((axis) => axis !== skipped);
}

/** The model's own coordinates of a node, whatever extent its picture is labelled with. */
export function placeOfNode(result: Result, picture: Picture, node: number): number[] {
  if (picture.coords) return positionOf(picture, node);
  const domain = domainOf(result.model);
  const axes = axesOf(result);
  const own = positionOf({ ...picture, extent: domain && axes.map((axis) => domain[axis]) }, node);
  return domain?.map(([low], axis) => own[axes.indexOf(axis)] ?? low) ?? own;
}

function geometryOf(result: Result): Partial<Picture> {
  const { model, settings, prediction } = result;
  const { info } = model;
  const { look } = settings;
  const domain = domainOf(model);
  const isMesh = info.grid.unstructured && !settings.shape;
  const axes = axesOf(result);
  const captions = axes.map((axis) => axisCaption(model, axis));
  const names = captions.map(({ name }) => name);
  const titles = look.axes ?? captions.map(heading);
  if (isMesh) {
    const [coords, corners] = [
      prediction.coords ?? model.coords,
      prediction.corners ?? model.corners,
    ];
    return {
      axes: titles,
      bounds: domain,
      coords: coords?.values,
      corners: corners?.values,
      cells: model.cells ?? undefined,
    };
  }
  const inSpace = names.every((name) => /^[xyz]$/i.test(name));
  // A grid's last axis runs across, unless that would put x upright.
  const xFirst = inSpace && names[0].toLowerCase() < names[names.length - 1].toLowerCase();
  return {
    axes: titles,
    extent: look.extent ?? (domain && axes.map((axis) => domain[axis])),
    toScale: !!domain && inSpace && captions.every(({ unit }) => unit === captions[0].unit),
    transpose: look.transpose !== xFirst,
    sliceAxis: look.sliceAxis ?? (xFirst ? 2 : undefined),
  };
}

const deformScales = remembered<Model, [], Map<string, number>>(() => new Map());

/** A round factor that makes a deformation visible, with any one input at an end of its range. */
export function usualDeformScale(model: Model, vector: string): number {
  const known = deformScales(model).get(vector);
  if (known !== undefined) return known;
  const { inputs, shape, times } = model.info;
  const middle = inputs.map(middleOf);
  let largest = 0;
  for (const [i, { low, high }] of inputs.entries()) {
    for (const end of [low, high]) {
      const { values } = model.predict(middle.with(i, end), { time: times.at(-1) });
      for (const channel of displacements(model.info).get(vector) ?? []) {
        const own = rangeOf(values.subarray(channel * shape[0], (channel + 1) * shape[0]));
        largest = Math.max(largest, ...own.map(Math.abs));
      }
    }
  }
  const exact = (visibleMove * longestSide(domainOf(model) ?? [])) / largest;
  const scale = Number.isFinite(exact) ? Number(exact.toPrecision(1)) : 1;
  deformScales(model).set(vector, scale);
  return scale;
}

function displacementOf(result: Result, nodes: number): Float64Array | undefined {
  const { model, settings, values } = result;
  if (settings.deform === undefined || settings.shape) return undefined;
  const { dimensions } = model.info.grid;
  const scale = settings.deformScale ?? usualDeformScale(model, settings.deform);
  const moves = new Float64Array(nodes * dimensions);
  displacements(model.info)
    .get(settings.deform)
    ?.forEach((channel, axis) => {
      for (let i = 0; i < nodes; i++)
        moves[i * dimensions + axis] = scale * values[channel * nodes + i];
    });
  return moves;
}

export function pictureOf(result: Result): Picture {
  const { model, settings, prediction, values } = result;
  const channels = allChannels(model.info);
  const shape = prediction.shape.slice(channels.length > 0 ? 1 : 0);
  const captions = model.captions.channels;
  if (shape.length === 0) {
    const [name, unit] = [captions.map((own) => own.title), captions.map((own) => own.unit)];
    return { values, std: prediction.std, shape, name, unit };
  }

  const nodes = shape.reduce((a, b) => a * b);
  const own = (all = values) =>
    all.subarray(settings.channel * nodes, (settings.channel + 1) * nodes);
  const { title, unit } = captions[settings.channel];
  const isLogarithmic =
    model.info.logarithmic.includes(settings.channel) || responsesOf(model)[settings.channel];
  const common = {
    ...settings.look,
    ...geometryOf(result),
    shape,
    unit,
    marks: settings.marker?.(byName(model.info.inputs, settings.inputs)) ?? settings.look.marks,
    centering: model.info.centering,
    displacement: displacementOf(result, nodes),
    scale: settings.look.scale ?? (isLogarithmic ? 'log' : undefined),
  };
  if (settings.view === 'mean')
    return { ...common, values: own(), std: () => own(prediction.std), name: title };
  return {
    ...common,
    values: own(prediction.std),
    name: `${title}, std. deviation`,
    colormap: 'deviation',
    min: 0,
    max: undefined,
  };
}
