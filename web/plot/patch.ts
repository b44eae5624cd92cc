import type { Cells } from 'ifc-surrogate';

/** Triangles with three vertices of their own each, or else dots. */
export interface Patch {
  /** The point that each vertex lies on; or, with `toward`, that it sets out from. */
  points: Uint32Array;
  toward?: { points: Uint32Array; shares: Float64Array };
  /** The cell of each triangle or dot. */
  cells?: Uint32Array;
  dots?: boolean;
}

/** Of VTK's cell types. */
const lineTypes = [3, 21];
const surfaceTypes = [5, 7, 9, 22, 23, 28, 34];
const firstQuadratic = 21;
const firstWithCentre = 28;

export function cellDimensions({ types }: Cells): number {
  return lineTypes.includes(types[0]) ? 1 : surfaceTypes.includes(types[0]) ? 2 : 3;
}

/**
 * Surface cells as fans. A quadratic one loses its corners first, which leaves its edge nodes, and
 * those fan out from its centre node if it has one.
 */
export function trianglesOf({ types, nodes, ends }: Cells): Patch & { cells: Uint32Array } {
  let count = nodes.length;
  for (const type of types) count -= type >= firstWithCentre ? 1 : 2;
  const cells = new Uint32Array(count);
  const points = new Uint32Array(3 * cells.length);
  let [cell, next] = [0, 0];
  const add = (a: number, b: number, c: number): void => {
    points[3 * next] = nodes[a];
    points[3 * next + 1] = nodes[b];
    points[3 * next + 2] = nodes[c];
    cells[next++] = cell;
  };
  for (let start = 0; cell < types.length; start = ends[cell++]) {
    const hasCentre = types[cell] >= firstWithCentre;
    const end = ends[cell] - (hasCentre ? 1 : 0);
    const corners = types[cell] >= firstQuadratic ? (end - start) / 2 : 0;
    const fan = start + corners;
    for (let i = 0; i < corners; i++) add(start + i, fan + i, i > 0 ? fan + i - 1 : end - 1);
    if (hasCentre) for (let i = fan; i < end; i++) add(end, i > fan ? i - 1 : end - 1, i);
    else for (let i = fan + 2; i < end; i++) add(fan, i - 1, i);
  }
  return { points, cells };
}

/** Column `column` of an array with `width` numbers for each point, at one vertex. */
export function atVertex(
  { points, toward }: Patch,
  vertex: number,
  array: ArrayLike<number>,
  width = 1,
  column = 0,
): number {
  const from = array[points[vertex] * width + column];
  if (!toward) return from;
  return from + toward.shares[vertex] * (array[toward.points[vertex] * width + column] - from);
}

/** A field's value at one vertex. */
export function valueAt(
  patch: Patch,
  vertex: number,
  values: ArrayLike<number>,
  ofCells: boolean,
): number {
  if (!ofCells || !patch.cells) return atVertex(patch, vertex, values);
  return values[patch.cells[patch.dots ? vertex : (vertex / 3) | 0]];
}
