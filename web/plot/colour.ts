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

import type { Range } from '../ui/numbers.js';
import { shades, type Colours } from './pixels.js';

export type Colormap =
  'viridis' | 'magma' | 'inferno' | 'cividis' | 'turbo' | 'greys' | 'diverging' | 'deviation';

const interpolators: Record<Colormap, (t: number) => string> = {
  viridis: interpolateViridis,
  magma: interpolateMagma,
  inferno: interpolateInferno,
  cividis: interpolateCividis,
  turbo: interpolateTurbo,
  greys: interpolateGreys,
  diverging: (t: number) => interpolateRdBu(1 - t),
  // Neither end is near a page's black or white.
  deviation: (t: number) => interpolateMagma(0.4 + 0.52 * t),
};

export const colormaps = Object.keys(interpolators) as Colormap[];

const palettes = new Map<Colormap, Uint32Array>();

function paletteOf(colormap: Colormap): Uint32Array {
  let palette = palettes.get(colormap);
  if (!palette) {
    const bytes = new Uint8ClampedArray(4 * (shades + 1));
    for (let shade = 0; shade < shades; shade++) {
      const { r, g, b } = rgb(interpolators[colormap](shade / (shades - 1)));
      bytes.set([r, g, b, 255], 4 * shade);
    }
    palette = new Uint32Array(bytes.buffer);
    palettes.set(colormap, palette);
  }
  return palette;
}

export function coloursOf(colormap: Colormap, [low, high]: Range): Colours {
  return { palette: paletteOf(colormap), low, shadesPerUnit: shades / (high - low) };
}
