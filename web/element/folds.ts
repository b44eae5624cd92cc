import type { Cells } from 'ifc-surrogate';

import { cellDimensions } from '../plot/patch.js';
import type { Result } from './result.js';

/** Of the whole part's size. Slivers turn over long before that shows. */
const visibleShare = 1e-3;

/** Of VTK's cell types: the place of a corner that is off the first face. By default it is 4. */
const apexes: Partial<Record<number, number>> = { 10: 3, 24: 3, 13: 3, 26: 3, 32: 3 };
const polyhedron = 42;

/** The signed size of a triangle or a tetrahedron within a cell. */
function cornerSize(points: ArrayLike<number>, cells: Cells, cell: number, axes: number): number {
  const start = cells.ends[cell - 1] ?? 0;
  const [a, b, c] = [1, 2, apexes[cells.types[cell]] ?? 4].slice(0, axes).map((corner) => {
    const [from, to] = [cells.nodes[start], cells.nodes[start + corner]];
    return [0, 1, 2].map((k) => (k < axes ? points[to * axes + k] - points[from * axes + k] : 0));
  });
  const normal = [1, 2, 0].map((k) => a[k] * b[(k + 1) % 3] - b[k] * a[(k + 1) % 3]);
  return c ? normal.reduce((sum, part, k) => sum + part * c[k], 0) : normal[2];
}

/** Whether the predicted shape has cells that are inside out, as no real part has. */
export function isFolded({ model, prediction }: Result): boolean {
  const own = (prediction.corners ?? prediction.coords)?.values;
  const usual = (model.corners ?? model.coords)?.values;
  const axes = model.info.grid.dimensions;
  const cells = own && model.cells;
  if (!cells || !usual || axes < 2 || cellDimensions(cells) < axes) return false;
  let [inverted, whole] = [0, 0];
  cells.types.forEach((type, cell) => {
    if (type === polyhedron) return;
    const size = cornerSize(own, cells, cell, axes);
    whole += Math.abs(size);
    if (size * cornerSize(usual, cells, cell, axes) < 0) inverted += Math.abs(size);
  });
  return inverted > visibleShare * whole;
}
