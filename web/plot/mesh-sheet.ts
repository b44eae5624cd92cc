import { widen, type Range } from '../ui/numbers.js';
import { boundsOf, flatAxis, reachOf } from './geometry.js';
import { remembered } from './memo.js';
import { trianglesOf, type Patch } from './patch.js';
import { dimensionsOf, type Picture, type Size } from './picture.js';
import { shadeOf, Coverage, paint, type Colours } from './pixels.js';
import { shownAxes, usableAspect, type Sheet, type Window } from './sheet.js';
import { triangulate } from './triangulate.js';

const cellTriangles = remembered(trianglesOf);

const guessedTriangles = remembered(
  (coords: ArrayLike<number>, dimensions: number, axes: number[], stretch: number): Patch => {
    const plane = new Float64Array((2 * coords.length) / dimensions);
    for (let node = 0; 2 * node < plane.length; node++) {
      plane[2 * node] = coords[node * dimensions + axes[0]];
      plane[2 * node + 1] = coords[node * dimensions + axes[1]] * stretch;
    }
    return { points: triangulate(plane) };
  },
);

/** What each canvas shows where. It serves until the mesh or the window moves. */
const coverages = new WeakMap<HTMLCanvasElement, { key: unknown[]; coverage: Coverage }>();

function fillFromNodes(
  pixels: Uint32Array,
  { vertex, second, third }: Coverage,
  points: Uint32Array,
  values: ArrayLike<number>,
  { palette, low, shadesPerUnit }: Colours,
): void {
  for (let pixel = 0; pixel < pixels.length; pixel++) {
    const first = vertex[pixel];
    if (first < 0) {
      pixels[pixel] = 0;
      continue;
    }
    const a = values[points[first]];
    const rise = second[pixel] * (values[points[first + 1]] - a);
    const value = a + rise + third[pixel] * (values[points[first + 2]] - a);
    pixels[pixel] = palette[shadeOf((value - low) * shadesPerUnit)];
  }
}

/** A flat unstructured mesh. Without cells, its nodes are joined as well as can be guessed. */
export function meshSheet(picture: Picture, coords: ArrayLike<number>): Sheet {
  const { values, cells, corners, displacement } = picture;
  const [points, dimensions, bounds] = [
    corners ?? coords,
    dimensionsOf(picture),
    boundsOf(picture),
  ];
  const axes = shownAxes(dimensions === 3 ? flatAxis(bounds) : -1, picture);
  const reach = reachOf(picture);
  const [across, [low, high]] = axes.map((axis) => widen(reach[axis]));
  const down: Range = picture.origin === 'top' ? [low, high] : [high, low];
  const proportions = (across[1] - across[0]) / (high - low);
  const aspect = usableAspect(proportions);
  const patch = cells
    ? cellTriangles(cells)
    : guessedTriangles(coords, dimensions, axes, aspect ? 1 : proportions);
  const owners = corners && patch.cells;

  const fraction = (array: ArrayLike<number>, point: number, side: number): number => {
    const [at, ends] = [point * dimensions + axes[side], side === 0 ? across : down];
    const moved = array[at] + (displacement && array === points ? displacement[at] : 0);
    return (moved - ends[0]) / (ends[1] - ends[0]);
  };
  const cover = (window: Window, { width, height }: Size): Coverage => {
    const screen = new Float32Array(3 * patch.points.length);
    window.forEach(([from, to], side) => {
      const scale = (side === 0 ? width : height) / (to - from);
      const places = new Float32Array(points.length / dimensions);
      for (let i = 0; i < places.length; i++)
        places[i] = (fraction(points, i, side) - from) * scale - 0.5;
      for (let i = 0; i < patch.points.length; i++) screen[3 * i + side] = places[patch.points[i]];
    });
    const coverage = new Coverage(width, height);
    coverage.add(screen);
    return coverage;
  };
  let painted: { window: Window; coverage: Coverage };

  return {
    axes,
    across,
    down,
    aspect,
    step: [0.02, 0.02],
    paint(canvas, colours, window, size) {
      const key = [
        patch,
        points,
        displacement,
        [axes, across, down, window, size.width, size.height].join(),
      ];
      const kept = coverages.get(canvas);
      const coverage = kept?.key.every((part, i) => part === key[i])
        ? kept.coverage
        : cover(window, size);
      coverages.set(canvas, { key, coverage });
      painted = { window, coverage };
      paint(canvas, size.width, size.height, (pixels) => {
        if (!owners) return fillFromNodes(pixels, coverage, patch.points, values, colours);
        coverage.vertex.forEach((first, pixel) => {
          const value = first < 0 ? NaN : values[owners[first / 3]];
          pixels[pixel] = colours.palette[shadeOf((value - colours.low) * colours.shadesPerUnit)];
        });
      });
      return window;
    },
    nodeAt(u, v) {
      const { window, coverage } = painted;
      const index = (share: number, [from, to]: Range, count: number): number =>
        Math.max(0, Math.min(Math.floor(((share - from) / (to - from)) * count), count - 1));
      const pixel =
        index(v, window[1], coverage.height) * coverage.width + index(u, window[0], coverage.width);
      if (coverage.vertex[pixel] < 0) return undefined;
      return owners
        ? owners[coverage.vertex[pixel] / 3]
        : patch.points[coverage.nearestVertex(pixel)];
    },
    locate: (node) => [fraction(coords, node, 0), fraction(coords, node, 1)],
  };
}
