import type { Cells } from 'ifc-surrogate';

import type { Box } from '../ui/axes.js';
import { heading } from '../ui/captions.js';
import type { Range } from '../ui/numbers.js';
import type { Colormap } from './colour.js';

export const scales = ['linear', 'log'] as const;
export type Scale = (typeof scales)[number];

/** One channel of a field, and how to draw it. */
export interface Picture {
  /** The last axis varies fastest. */
  values: ArrayLike<number>;
  /** Up to three axes; empty for scalars. It defaults to one axis, and `coords` overrides it. */
  shape?: readonly number[] | undefined;
  /** Node positions (nodes, 1 to 3). To move the nodes, pass a new array. */
  coords?: ArrayLike<number> | undefined;
  /** The elements that join them. */
  cells?: Cells | undefined;
  /** Where each value belongs to a cell: the points that the cells join. */
  corners?: ArrayLike<number> | undefined;
  /** How far to move each point in the drawing, (points, 1 to 3). */
  displacement?: ArrayLike<number> | undefined;
  /** What each axis of a mesh spans, to keep the frame still as its nodes move. */
  bounds?: readonly Range[] | undefined;
  centering?: 'node' | 'cell' | undefined;
  /** A standard deviation per value: a 95% band on a line, and a ± in the read-out. */
  std?: ArrayLike<number> | (() => ArrayLike<number>) | undefined;
  /** The quantity's name; for scalars, one name per value. */
  name?: string | readonly string[] | undefined;
  /** Its unit; for scalars, one per value. */
  unit?: string | readonly string[] | undefined;
  /** The titles of the axes, such as "x [mm]", in the order of `shape` or of the coordinates. */
  axes?: readonly string[] | undefined;
  /** The coordinates that each axis of a regular grid spans. They default to 0 and 1. */
  extent?: readonly Range[] | undefined;
  /** Gives a regular grid the proportions of its extent, in place of square cells. */
  toScale?: boolean | undefined;
  /** Where a heat map's vertical axis starts. */
  origin?: 'bottom' | 'top' | undefined;
  /** Swaps a heat map's axes. Without it, a grid's last axis or a mesh's first runs across. */
  transpose?: boolean | undefined;
  colormap?: Colormap | undefined;
  /** The ends of the colour bar, or of a line's vertical axis. They default to the values'. */
  min?: number | undefined;
  max?: number | undefined;
  /** Values that those default ends also cover, to keep them still in an animation. */
  covers?: Range | undefined;
  /** Of the values, and of a line's axis. A logarithmic one needs them all to be positive. */
  scale?: Scale | undefined;
  axisScale?: Scale | undefined;
  /** With three axes: the one to cut across, and where, from 0 to 1. */
  sliceAxis?: number | undefined;
  slice?: number | undefined;
  /** That place as a coordinate, which overrides `slice`. */
  cut?: number | undefined;
  /** Marks the value that is largest in size, and says where it is. */
  peak?: boolean | undefined;
  /** A node to mark with a ring. */
  pin?: number | undefined;
  /** With one axis: a coordinate to mark with a vertical line. */
  marker?: number | undefined;
  /** Supports, loads and other notes, on a map or a solid. */
  marks?: readonly Mark[] | undefined;
}

/** A text at a place, in the picture's coordinates. */
export interface Mark {
  text: string;
  at: readonly number[];
  /** The direction of an arrow from there. */
  along?: readonly number[] | undefined;
  /** The corners of a shaded area, such as a wall. */
  outline?: readonly (readonly number[])[] | undefined;
}

/** The node under the pointer or the keyboard's cursor. */
export interface Probe {
  /** One coordinate per axis. */
  position: number[];
  value: number;
  std: number | undefined;
}

export type Pixel = readonly [x: number, y: number];

export interface Size {
  width: number;
  height: number;
}

/** Turns, pans and zooms a drawing. Places and distances are in the plot's pixels. */
export interface Steering {
  /** Whether a drag does anything. */
  readonly free: boolean;
  drag(by: Pixel, sideways: boolean): void;
  zoom(factor: number, about: Pixel): void;
}

/** A drawn picture, which can be asked what lies where. */
export interface Drawn {
  /** Finds the node at (u, v), each from 0 to 1 across and down `box`, and its place in pixels. */
  probe(u: number, v: number): { probe: Probe; x: number; y: number } | undefined;
  /** Where a node is drawn, if it is. */
  locate(node: number): Pixel | undefined;
  /** Where any place would be. A line has none. */
  pixelOf?(position: readonly number[]): Pixel;
  box: Box;
  /** How far an arrow key moves u and v. */
  step: readonly [number, number];
  /** The picture's axes as a reader meets them. */
  axes: number[];
  steering?: Steering;
}

/** "Stress [MPa]", unless the picture has no name or several. */
export function titleOf({ name, unit }: Picture): string | undefined {
  return typeof name === 'string' ? heading({ title: name, unit: unit?.toString() }) : undefined;
}

export function stdOf({ std }: Picture): ArrayLike<number> | undefined {
  return typeof std === 'function' ? std() : std;
}

/** The picture of its values' decimal logarithms. */
export function inDecades(picture: Picture): Picture {
  const [min, max] = [picture.min, picture.max].map((end) =>
    end !== undefined && end > 0 ? Math.log10(end) : undefined,
  );
  return { ...picture, values: Float64Array.from(picture.values, Math.log10), min, max };
}

export function dimensionsOf({ values, shape, coords }: Picture): number {
  return coords ? coords.length / values.length : (shape?.length ?? 1);
}

export function checkPicture(picture: Picture): void {
  const { values, shape, coords, std } = picture;
  const count = String(values.length);
  if (![0, 1, 2, 3].includes(dimensionsOf(picture))) {
    throw new RangeError(`${count} values need at most three axes, or 1 to 3 coordinates each.`);
  }
  if (!coords && shape?.length && shape.reduce((a, b) => a * b) !== values.length) {
    throw new RangeError(`${count} values do not fill the shape ${shape.join(' x ')}.`);
  }
  if (typeof std === 'object' && std.length !== values.length) {
    throw new RangeError(`${count} values need as many deviations, not ${std.length}.`);
  }
}

/** Drops a regular grid's axes of length one, so that a 1 x n field is drawn as a line. */
export function squeeze(picture: Picture): Picture {
  const { shape, coords, axes, extent } = picture;
  if (coords || !shape?.includes(1)) return picture;
  const kept = (_: unknown, axis: number): boolean => shape[axis] !== 1;
  return {
    ...picture,
    shape: shape.filter(kept),
    axes: axes?.filter(kept),
    extent: extent?.filter(kept),
  };
}
