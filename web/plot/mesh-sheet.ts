import { range } from 'd3-array';

import { rangeOf, widen, type Range } from '../ui/numbers.js';
import { cutAxis, type Picture } from './picture.js';
import { crossings, type Crossing } from './section.js';
import { shownAxes, usableAspect, type Sheet } from './sheet.js';
import { triangulate } from './triangulate.js';

function valueAt({ from, to, share }: Crossing, values: ArrayLike<number>): number {
  return values[from] + share * (values[to] - values[from]);
}

/** Fills a triangle's pixels with the plane through its corners' values. */
function shade(
  pixels: Float64Array,
  width: number,
  [ax, ay, a]: Corner,
  [bx, by, b]: Corner,
  [cx, cy, c]: Corner,
): void {
  const area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax);
  const slack = -1e-9;
  for (let y = Math.ceil(Math.min(ay, by, cy)); y <= Math.max(ay, by, cy); y++) {
    for (let x = Math.ceil(Math.min(ax, bx, cx)); x <= Math.max(ax, bx, cx); x++) {
      const towardB = ((x - ax) * (cy - ay) - (y - ay) * (cx - ax)) / area;
      const towardC = ((bx - ax) * (y - ay) - (by - ay) * (x - ax)) / area;
      if (towardB >= slack && towardC >= slack && 1 - towardB - towardC >= slack) {
        pixels[y * width + x] = a + towardB * (b - a) + towardC * (c - a);
      }
    }
  }
}
type Corner = readonly [x: number, y: number, value: number];

/** The points on the plane: every node in two dimensions, and a section in three. */
function pointsOnPlane(columns: Float64Array[], cut: number, slice: number): Crossing[] {
  const [x, y] = columns.filter((_, axis) => axis !== cut);
  const depth = columns[cut];
  if (!x || !y || !depth) {
    return range(x?.length ?? 0).map((node) => ({ from: node, to: node, share: 0 }));
  }
  const [low, high] = rangeOf(depth);
  const plane = low + slice * (high - low);
  const onPlane = 1e-6 * (high - low);
  const height = depth.map((value) => (Math.abs(value - plane) <= onPlane ? 0 : value - plane));
  return crossings(x, y, height);
}

function build(coords: ArrayLike<number>, nodes: number, cut: number, picture: Picture): Sheet {
  const dimensions = coords.length / nodes;
  const columns = range(dimensions).map((axis) =>
    Float64Array.from({ length: nodes }, (_, node) => coords[node * dimensions + axis]),
  );
  const [horizontal, vertical] = shownAxes(cut, picture);
  const [xs, ys] = [columns[horizontal] ?? [], columns[vertical] ?? []];
  const [across, [yLow, yHigh]] = [widen(rangeOf(xs)), widen(rangeOf(ys))];
  const down: Range = picture.origin === 'top' ? [yLow, yHigh] : [yHigh, yLow];
  const aspect = usableAspect((across[1] - across[0]) / (yHigh - yLow), 12);

  const points = pointsOnPlane(columns, cut, picture.slice ?? 0.5);
  const u = points.map((point) => (valueAt(point, xs) - across[0]) / (across[1] - across[0]));
  const v = points.map((point) => (valueAt(point, ys) - down[0]) / (down[1] - down[0]));
  const triangles = triangulate(
    Float64Array.from(u.flatMap((value, i) => [value * (aspect ?? 1), v[i]])),
  );
  let last = { width: 1, height: 1, values: new Float64Array(1) };

  return {
    axes: [horizontal, vertical],
    across,
    down,
    aspect,
    overhang: [0, 0],
    step: [0.02, 0.02],
    raster(values, width, height) {
      const pixels = new Float64Array(width * height).fill(NaN);
      const onPlane = points.map((point) => valueAt(point, values));
      const corner = (index: number): Corner => {
        const point = triangles[index];
        return [u[point] * width - 0.5, v[point] * height - 0.5, onPlane[point]];
      };
      for (let i = 0; i < triangles.length; i += 3) {
        shade(pixels, width, corner(i), corner(i + 1), corner(i + 2));
      }
      last = { width, height, values: pixels };
      return last;
    },
    nearest(toU, toV) {
      const pixel = (share: number, count: number): number =>
        Math.min(Math.floor(share * count), count - 1);
      const under = last.values[pixel(toV, last.height) * last.width + pixel(toU, last.width)];
      let [best, bestDistance] = [-1, Infinity];
      for (let i = 0; i < points.length; i++) {
        const distance = ((u[i] - toU) * (aspect ?? 1)) ** 2 + (v[i] - toV) ** 2;
        if (distance < bestDistance) [best, bestDistance] = [i, distance];
      }
      const point = points[best];
      if (!point || Number.isNaN(under)) return undefined;
      return {
        u: u[best],
        v: v[best],
        position: columns.map((column) => valueAt(point, column)),
        read: (values) => valueAt(point, values),
      };
    },
  };
}

const built = new WeakMap<object, { key: string; sheet: Sheet }>();

/** An unstructured mesh of two dimensions, or a section through one of three. */
export function meshSheet(picture: Picture, coords: ArrayLike<number>): Sheet {
  const nodes = picture.values.length;
  const cut = cutAxis(picture);
  const key = [nodes, cut, cut < 0 ? 0 : picture.slice, picture.origin, picture.transpose].join();
  let entry = built.get(coords);
  if (entry?.key !== key) {
    entry = { key, sheet: build(coords, nodes, cut, picture) };
    built.set(coords, entry);
  }
  return entry.sheet;
}
