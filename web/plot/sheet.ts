import { clamp, type Range } from '../ui/numbers.js';
import { boundsOf, cutOf, gridFraction, gridIndices } from './geometry.js';
import type { Picture, Size } from './picture.js';
import { shadeOf, paint, type Colours } from './pixels.js';

/** A part of a sheet: its ranges of u and of v. */
export type Window = readonly [u: Range, v: Range];

/** The plane that a heat map shows. Places on it are (u, v), from 0 to 1 across and down. */
export interface Sheet {
  /** The picture's axes that run across and down. */
  axes: readonly [number, number];
  /** The coordinates at the left and right, and at the top and bottom. */
  across: Range;
  down: Range;
  /** Width over height; undefined to fill the space. */
  aspect: number | undefined;
  step: readonly [number, number];
  /** Paints `window` for a frame of so many pixels. Gives the part that the canvas then covers. */
  paint(canvas: HTMLCanvasElement, colours: Colours, window: Window, pixels: Size): Window;
  /** Within the window that was last painted. */
  nodeAt(u: number, v: number): number | undefined;
  locate(node: number): [u: number, v: number] | undefined;
}

/** True proportions, unless they would leave a sliver. */
export function usableAspect(aspect: number, limit = 12): number | undefined {
  return aspect >= 1 / limit && aspect <= limit ? aspect : undefined;
}

/** The two axes that are left without `hidden`, in order unless the picture is transposed. */
export function shownAxes(hidden: number, { transpose }: Picture): [number, number] {
  const [first = 0, second = 1] = [0, 1, 2].filter((axis) => axis !== hidden);
  return transpose ? [second, first] : [first, second];
}

function paintRow(
  pixels: Uint32Array,
  values: ArrayLike<number>,
  first: number,
  stride: number,
  { palette, low, shadesPerUnit }: Colours,
): void {
  for (let i = 0, node = first; i < pixels.length; i++, node += stride) {
    pixels[i] = palette[shadeOf((values[node] - low) * shadesPerUnit)];
  }
}

/** A regular grid of two axes, or one layer of three. */
export function gridSheet(picture: Picture, shape: readonly number[]): Sheet {
  const cut = cutOf(picture);
  const [vertical, horizontal] = shownAxes(cut?.axis ?? -1, picture);
  const [rows, columns] = [shape[vertical], shape[horizontal]];
  const cells = picture.centering === 'cell';
  const upward = picture.origin !== 'top';
  const strideOf = (axis: number): number => shape.slice(axis + 1).reduce((a, b) => a * b, 1);
  const indexAt = (fraction: number, length: number): number =>
    clamp(
      cells ? Math.floor(fraction * length) : Math.round(fraction * (length - 1)),
      0,
      length - 1,
    );
  const layer = cut && indexAt(cut.share, shape[cut.axis]);
  const start = cut ? (layer ?? 0) * strideOf(cut.axis) : 0;
  const [rowStride, columnStride] = [strideOf(vertical), strideOf(horizontal)];
  /** Rows count from the top. */
  const nodeOf = (row: number, column: number): number =>
    start + (upward ? rows - 1 - row : row) * rowStride + column * columnStride;
  const step = [1 / (cells ? columns : columns - 1), 1 / (cells ? rows : rows - 1)] as const;
  const [across, [low, high]] = [horizontal, vertical].map((axis) => boundsOf(picture)[axis]);

  return {
    axes: [horizontal, vertical],
    across,
    down: upward ? [high, low] : [low, high],
    aspect: picture.toScale
      ? usableAspect(Math.abs((across[1] - across[0]) / (high - low)))
      : usableAspect(step[1] / step[0], 4),
    step,
    paint(canvas, colours, [u, v]) {
      const { values } = picture;
      const [left, right] = u.map((end) => indexAt(end, columns));
      const [top, bottom] = v.map((end) => indexAt(end, rows));
      const width = right - left + 1;
      paint(canvas, width, bottom - top + 1, (pixels) => {
        for (let row = top; row <= bottom; row++) {
          const line = pixels.subarray((row - top) * width, (row - top + 1) * width);
          paintRow(line, values, nodeOf(row, left), columnStride, colours);
        }
      });
      // A boundary node owns only the inner half of its pixel.
      const edge = cells ? 0 : 0.5;
      return [
        [(left - edge) * step[0], (right + 1 - edge) * step[0]],
        [(top - edge) * step[1], (bottom + 1 - edge) * step[1]],
      ];
    },
    nodeAt: (u, v) => nodeOf(indexAt(v, rows), indexAt(u, columns)),
    locate(node) {
      const indices = gridIndices(shape, node);
      if (cut && indices[cut.axis] !== layer) return undefined;
      const up = gridFraction(indices[vertical], rows, picture);
      return [gridFraction(indices[horizontal], columns, picture), upward ? 1 - up : up];
    },
  };
}
