import { paletteSteps } from '../../build-wasm/palettes.js';
import type { Range } from '../ui/numbers.js';
import { shades, type Colours } from './pixels.js';

export type Colormap = keyof typeof paletteSteps;

export const colormaps = Object.keys(paletteSteps) as Colormap[];

const palettes = new Map<Colormap, Uint32Array>();

function paletteOf(colormap: Colormap): Uint32Array {
  let palette = palettes.get(colormap);
  if (!palette) {
    const bytes = new Uint8Array(4 * (shades + 1)).fill(255, 0, 4 * shades);
    paletteSteps[colormap].forEach((steps, part) =>
      steps.reduce((level, step, shade) => (bytes[4 * shade + part] = level + step), 0),
    );
    palette = new Uint32Array(bytes.buffer);
    palettes.set(colormap, palette);
  }
  return palette;
}

export function coloursOf(colormap: Colormap, [low, high]: Range): Colours {
  return { palette: paletteOf(colormap), low, shadesPerUnit: shades / (high - low) };
}
