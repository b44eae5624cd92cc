import type { Patch } from '../plot/patch.js';
import type { Size } from '../plot/picture.js';
import type { Projection } from './camera.js';

/** A patch's vertices. Positions count from the middle of the body, in units of its size. */
export interface Layer {
  patch: Patch;
  /** Where they lie, and where they are drawn: three numbers each. */
  rest: Float32Array;
  moved: Float32Array;
  /** From 0 to 1 along the palette. */
  shades: Float32Array;
  /** Whatever has a positive product of this with its (x, y, z, 1) at rest is cut away. */
  plane: number[];
}

/** All that a painter needs. Lengths are in the canvas's own pixels. */
export interface Scene extends Size {
  layers: Layer[];
  projection: Projection;
  palette: Uint32Array;
  dotRadius: number;
}

/** Toward the lamp: right, down and toward the viewer. */
export const lamp = [-0.3, -0.55, 0.78];
/** The brightness of a face that the lamp only grazes. More shade would falsify the colours. */
export const ambient = 0.58;
