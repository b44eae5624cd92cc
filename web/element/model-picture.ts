// Turns a prediction into a picture, with the names and the proportions that the model knows.
import { range } from 'd3-array';
import type { Model, ModelInfo } from 'ifc-surrogate';

import { boundsOfPoints, flatAxis, longestSide, positionOf } from '../plot/geometry.js';
import type { Picture } from '../plot/picture.js';
import type { Range } from '../ui/numbers.js';
import { allChannels, displacements } from './channels.js';
import type { Result } from './result.js';

/** The largest move in a deformed drawing at first, as a share of the mesh's size. */
const visibleMove = 0.07;

function pairs(ends: readonly number[]): Range[] | undefined {
  return ends.length > 0 ? range(0, ends.length, 2).map((i) => [ends[i], ends[i + 1]]) : undefined;
}

function axisName({ grid }: ModelInfo, axis: number): string {
  if (grid.axisNames[axis]) return grid.axisNames[axis];
  if (grid.unstructured || grid.extent.length > 0) return 'xyz'[axis];
  return grid.dimensions === 1 ? 'position' : `axis ${axis}`;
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
  const [names, units] = [
    axes.map((k) => axisName(info, k)),
    axes.map((k) => info.grid.axisUnits[k]),
  ];
  const titles = look.axes ?? names.map((name, k) => (units[k] ? `${name} [${units[k]}]` : name));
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
    toScale: !!domain && inSpace && units.every((unit) => unit === units[0]),
    transpose: look.transpose !== xFirst,
    sliceAxis: look.sliceAxis ?? (xFirst ? 2 : undefined),
  };
}

const firstScales = new WeakMap<Model, Map<string, number>>();

/** A round factor that makes the deformation visible. It then stays, so that sliders show change. */
export function usualDeformScale({
  model,
  settings: { deform },
  prediction,
  values,
}: Result): number | undefined {
  if (deform === undefined) return undefined;
  const scales = firstScales.get(model) ?? new Map<string, number>();
  firstScales.set(model, scales);
  if (!scales.has(deform)) {
    const nodes = values.length / prediction.shape[0];
    let largest = 0;
    for (const channel of displacements(model.info).get(deform) ?? []) {
      for (let i = channel * nodes; i < (channel + 1) * nodes; i++)
        largest = Math.max(largest, Math.abs(values[i]));
    }
    const scale = (visibleMove * longestSide(domainOf(model) ?? [])) / largest;
    if (!Number.isFinite(scale)) return 1;
    scales.set(deform, Number(scale.toPrecision(1)));
  }
  return scales.get(deform);
}

function displacementOf(result: Result, nodes: number): Float64Array | undefined {
  const { model, settings, values } = result;
  if (settings.deform === undefined || settings.shape) return undefined;
  const { dimensions } = model.info.grid;
  const scale = settings.deformScale ?? usualDeformScale(result) ?? 1;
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
  if (shape.length === 0) return { values, std: prediction.std, shape, name: channels };

  const nodes = shape.reduce((a, b) => a * b);
  const own = (all = values) =>
    all.subarray(settings.channel * nodes, (settings.channel + 1) * nodes);
  const name = channels.at(settings.channel);
  const common = {
    ...settings.look,
    ...geometryOf(result),
    shape,
    centering: model.info.centering,
    displacement: displacementOf(result, nodes),
    scale:
      settings.look.scale ??
      (model.info.logarithmic.includes(settings.channel) ? 'log' : undefined),
  };
  if (settings.view === 'mean')
    return { ...common, values: own(), std: () => own(prediction.std), name: name ?? 'value' };
  return {
    ...common,
    values: own(prediction.std),
    name: name ? `std. deviation of ${name}` : 'std. deviation',
    colormap: 'magma',
    min: 0,
    max: undefined,
  };
}
