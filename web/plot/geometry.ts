// Where a picture's nodes lie.
import { clamp, digitsToResolve, formatNumber, type Range } from '../ui/numbers.js';
import { remembered } from './memo.js';
import { cellDimensions } from './patch.js';
import { dimensionsOf, type Picture } from './picture.js';

/** The largest move in a deformed drawing at first, as a share of the mesh's size. */
export const visibleMove = 0.07;

export const boundsOfPoints = remembered((points: ArrayLike<number>, dimensions: number) =>
  Array.from({ length: dimensions }, (_, axis): Range => {
    let [low, high] = [Infinity, -Infinity];
    for (let i = axis; i < points.length; i += dimensions) {
      if (points[i] < low) low = points[i];
      if (points[i] > high) high = points[i];
    }
    return [low, high];
  }),
);

/** What each axis spans. */
export function boundsOf(picture: Picture): readonly Range[] {
  const { coords, corners, bounds, extent } = picture;
  const dimensions = dimensionsOf(picture);
  if (coords) return bounds ?? boundsOfPoints(corners ?? coords, dimensions);
  return Array.from({ length: dimensions }, (_, axis) => extent?.[axis] ?? [0, 1]);
}

const boundsOfMoved = remembered((moves: ArrayLike<number>, picture: Picture) => {
  const points = picture.corners ?? picture.coords ?? [];
  const moved = new Float64Array(moves.length);
  for (let i = 0; i < moved.length; i++) moved[i] = points[i] + moves[i];
  return boundsOfPoints(moved, dimensionsOf(picture));
});

/** What the nodes themselves span, which may be less or more than the frame. */
export const ownBounds = (picture: Picture): readonly Range[] =>
  boundsOf({ ...picture, bounds: undefined });

/** What a drawing of a mesh must hold. It keeps still until the mesh would leave it. */
export function reachOf(picture: Picture): Range[] {
  const { displacement } = picture;
  const bounds = boundsOf(picture);
  const drawn = displacement ? boundsOfMoved(displacement, picture) : ownBounds(picture);
  const margin = displacement ? visibleMove * longestSide(bounds) : 0;
  return bounds.map(([low, high], k) => [
    Math.min(low - margin, drawn[k][0]),
    Math.max(high + margin, drawn[k][1]),
  ]);
}

export function longestSide(bounds: readonly Range[]): number {
  return Math.max(...bounds.map(([from, to]) => Math.abs(to - from)));
}

/** The axis that a mesh has no depth along, or -1. */
export function flatAxis(bounds: readonly Range[]): number {
  return bounds.findIndex(([low, high]) => high - low <= 1e-12 * longestSide(bounds));
}

export function kindOf(picture: Picture): 'scalars' | 'line' | 'map' | 'solid' {
  const { coords, cells } = picture;
  const dimensions = dimensionsOf(picture);
  if (dimensions < 2) return dimensions === 0 ? 'scalars' : 'line';
  if (!coords) return 'map';
  const flat = dimensions === 2 || flatAxis(boundsOf(picture)) >= 0;
  return flat && (!cells || cellDimensions(cells) === 2) ? 'map' : 'solid';
}

export interface Cut {
  axis: number;
  /** From 0 to 1, and as a coordinate. */
  share: number;
  place: number;
}

/** A grid of three axes is always cut, by default across its first; a mesh only on request. */
export function cutOf(picture: Picture): Cut | undefined {
  const { coords, sliceAxis, slice, cut } = picture;
  if (dimensionsOf(picture) < 3) return undefined;
  if (coords && ((sliceAxis ?? slice ?? cut) === undefined || kindOf(picture) === 'map'))
    return undefined;
  const axis = sliceAxis ?? (coords ? 2 : 0);
  const [from, to] = ownBounds(picture)[axis];
  const share = cut === undefined ? (slice ?? 0.5) : clamp((cut - from) / (to - from), 0, 1);
  return { axis, share, place: cut ?? from + share * (to - from) };
}

/** Where value `index` of `length` lies along a regular axis, from 0 to 1. */
export function gridFraction(index: number, length: number, picture: Picture): number {
  return picture.centering === 'cell' ? (index + 0.5) / length : index / Math.max(1, length - 1);
}

/** A node's index along each axis of a regular grid. */
export function gridIndices(shape: readonly number[], node: number): number[] {
  let stride = shape.reduce((a, b) => a * b);
  return shape.map((length) => Math.floor(node / (stride /= length)) % length);
}

export function positionOf(picture: Picture, node: number): number[] {
  const { coords, values, shape = [values.length] } = picture;
  const bounds = boundsOf(picture);
  if (coords) return bounds.map((_, axis) => coords[node * bounds.length + axis]);
  return gridIndices(shape, node).map((index, axis) => {
    const [from, to] = bounds[axis];
    return from + gridFraction(index, shape[axis], picture) * (to - from);
  });
}

export function nearestNode(picture: Picture, position: readonly number[]): number {
  const { coords, values, shape = [values.length] } = picture;
  const bounds = boundsOf(picture);
  if (!coords) {
    return shape.reduce((node, length, axis) => {
      const share = (position[axis] - bounds[axis][0]) / (bounds[axis][1] - bounds[axis][0]) || 0;
      const index = picture.centering === 'cell' ? share * length - 0.5 : share * (length - 1);
      return node * length + clamp(Math.round(index), 0, length - 1);
    }, 0);
  }
  let [nearest, least] = [0, Infinity];
  for (let node = 0; node < values.length; node++) {
    let square = 0;
    for (let k = 0; k < bounds.length; k++)
      square += (coords[node * bounds.length + k] - position[k]) ** 2;
    if (square < least) [nearest, least] = [node, square];
  }
  return nearest;
}

/** Between points that follow each other in `order`: the cells' numbers, or the points' own. */
const shortestEdge = remembered((order: ArrayLike<number>, picture: Picture) => {
  const points = picture.corners ?? picture.coords ?? [];
  const dimensions = dimensionsOf(picture);
  const start = (i: number): number => dimensions * (order === points ? i : order[i]);
  let least = Infinity;
  for (let i = 1; i < order.length / (order === points ? dimensions : 1); i++) {
    let square = 0;
    for (let k = 0; k < dimensions; k++)
      square += (points[start(i) + k] - points[start(i - 1) + k]) ** 2;
    if (square > 0 && square < least) least = square;
  }
  return Math.sqrt(least);
});

/** "x = 100 mm, y = 30 mm", with the digits that tell nodes apart. */
export function placeText(picture: Picture, position: number[], axes: number[]): string {
  const { coords, cells, values, shape = [values.length] } = picture;
  const bounds = boundsOf(picture);
  const spacing = (axis: number): number =>
    coords
      ? Math.min(
          shortestEdge(cells?.nodes ?? coords, picture),
          longestSide(bounds) / (cells ? 100 : 1e4),
        )
      : longestSide([bounds[axis]]) / shape[axis];
  const parts = axes.map((axis) => {
    const title = picture.axes?.[axis] ?? (coords ? 'xyz'[axis] : `axis ${axis}`);
    const [, name, unit] = /^(.*?)(?: \[(.*)\])?$/s.exec(title) ?? [];
    const [value, step] = [position[axis], spacing(axis) / 4];
    const digits = Math.max(3, digitsToResolve(value, step));
    return `${name} = ${formatNumber(Math.abs(value) < 1e-6 * step ? 0 : value, digits)}${unit ? ` ${unit}` : ''}`;
  });
  return parts.join(', ');
}
