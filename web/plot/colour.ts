import { rgb } from 'd3-color';
import {
  interpolateCividis,
  interpolateGreys,
  interpolateInferno,
  interpolateMagma,
  interpolateRdBu,
  interpolateTurbo,
  interpolateViridis,
} from 'd3-scale-chromatic';

import { clamp, type Range } from '../ui/numbers.js';

export type Colormap =
  'viridis' | 'magma' | 'inferno' | 'cividis' | 'turbo' | 'greys' | 'diverging';

const interpolators: Record<Colormap, (t: number) => string> = {
  viridis: interpolateViridis,
  magma: interpolateMagma,
  inferno: interpolateInferno,
  cividis: interpolateCividis,
  turbo: interpolateTurbo,
  greys: interpolateGreys,
  diverging: (t: number) => interpolateRdBu(1 - t),
};

export const colormaps = Object.keys(interpolators) as Colormap[];

/** Values in rows from the top. NaN is left transparent. */
export interface Raster {
  width: number;
  height: number;
  values: ArrayLike<number>;
}

const shades = 256;
const palettes = new Map<Colormap, Uint32Array>();

function paletteOf(colormap: Colormap): Uint32Array {
  let palette = palettes.get(colormap);
  if (!palette) {
    const bytes = new Uint8ClampedArray(4 * shades);
    for (let shade = 0; shade < shades; shade++) {
      const { r, g, b } = rgb(interpolators[colormap](shade / (shades - 1)));
      bytes.set([r, g, b, 255], 4 * shade);
    }
    palette = new Uint32Array(bytes.buffer);
    palettes.set(colormap, palette);
  }
  return palette;
}

export function paint(
  canvas: HTMLCanvasElement,
  { width, height, values }: Raster,
  colormap: Colormap,
  [low, high]: Range,
): void {
  const palette = paletteOf(colormap);
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  const shadesPerUnit = shades / (high - low);
  for (let i = 0; i < pixels.length; i++) {
    const shade = Math.floor((values[i] - low) * shadesPerUnit);
    if (!Number.isNaN(shade)) pixels[i] = palette[clamp(shade, 0, shades - 1)];
  }
  if (canvas.width !== width) canvas.width = width;
  if (canvas.height !== height) canvas.height = height;
  canvas.getContext('2d')?.putImageData(image, 0, 0);
}

export function paintColourBar(
  canvas: HTMLCanvasElement,
  colormap: Colormap,
  upright: boolean,
): void {
  const values = Array.from({ length: shades }, (_, i) => (upright ? shades - 1 - i : i));
  const [width, height] = upright ? [1, shades] : [shades, 1];
  paint(canvas, { width, height, values }, colormap, [0, shades]);
}
