import { clamp, type Range } from '../ui/numbers.js';
import type { Raster } from './colour.js';
import { cutAxis, gridCoordinate, gridFraction, type Picture } from './picture.js';

/** The plane that a heat map shows. Places on it are (u, v), from 0 to 1 across and down. */
export interface Sheet {
  /** The picture's axes that run across and down. */
  axes: readonly [number, number];
  /** The coordinates at the left and right, and at the top and bottom. */
  across: Range;
  down: Range;
  /** Width over height; undefined to fill the space. */
  aspect: number | undefined;
  /** How far the raster reaches past each edge, as a share of the width and of the height. */
  overhang: readonly [number, number];
  step: readonly [number, number];
  raster(values: ArrayLike<number>, width: number, height: number): Raster;
  nearest(u: number, v: number): SheetNode | undefined;
}

export interface SheetNode {
  u: number;
  v: number;
  position: number[];
  read(values: ArrayLike<number>): number;
}

/** True proportions, unless they would leave a sliver. */
export function usableAspect(aspect: number, limit: number): number | undefined {
  return aspect >= 1 / limit && aspect <= limit ? aspect : undefined;
}

/** The two axes that a cut across `cut` leaves, in order unless the picture is transposed. */
export function shownAxes(cut: number, { transpose }: Picture): [number, number] {
  const [first = 0, second = 1] = [0, 1, 2].filter((axis) => axis !== cut);
  return transpose ? [second, first] : [first, second];
}

/** A regular grid of two axes, or one layer of three. */
export function gridSheet(picture: Picture, shape: readonly number[]): Sheet {
  const cut = cutAxis(picture);
  const [vertical, horizontal] = shownAxes(cut, picture);
  const [rows, columns] = [shape[vertical], shape[horizontal]];
  const cells = picture.centering === 'cell';
  const flip = (v: number): number => (picture.origin === 'top' ? v : 1 - v);
  const strideOf = (axis: number): number => shape.slice(axis + 1).reduce((a, b) => a * b, 1);
  const indexAt = (fraction: number, length: number): number =>
    clamp(
      cells ? Math.floor(fraction * length) : Math.round(fraction * (length - 1)),
      0,
      length - 1,
    );
  const layer = cut < 0 ? 0 : indexAt(picture.slice ?? 0.5, shape[cut]);
  const [start, rowStride, columnStride] = [
    layer * strideOf(cut),
    strideOf(vertical),
    strideOf(horizontal),
  ];
  const step = [1 / (cells ? columns : columns - 1), 1 / (cells ? rows : rows - 1)] as const;

  return {
    axes: [horizontal, vertical],
    across: [gridCoordinate(picture, horizontal, 0), gridCoordinate(picture, horizontal, 1)],
    down: [gridCoordinate(picture, vertical, flip(0)), gridCoordinate(picture, vertical, flip(1))],
    aspect: usableAspect(step[1] / step[0], 4),
    // A boundary node owns only the inner half of its pixel.
    overhang: cells ? [0, 0] : [step[0] / 2, step[1] / 2],
    step,
    raster(values) {
      const pixels = new Float64Array(rows * columns);
      for (let row = 0; row < rows; row++) {
        const first = start + (picture.origin === 'top' ? row : rows - 1 - row) * rowStride;
        for (let column = 0; column < columns; column++) {
          pixels[row * columns + column] = values[first + column * columnStride];
        }
      }
      return { width: columns, height: rows, values: pixels };
    },
    nearest(u, v) {
      const [row, column] = [indexAt(flip(v), rows), indexAt(u, columns)];
      const fractions = shape.map((length, axis) =>
        gridFraction(
          axis === vertical ? row : axis === horizontal ? column : layer,
          length,
          picture,
        ),
      );
      return {
        u: fractions[horizontal],
        v: flip(fractions[vertical]),
        position: fractions.map((fraction, axis) => gridCoordinate(picture, axis, fraction)),
        read: (values) => values[start + row * rowStride + column * columnStride],
      };
    },
  };
}
