// Samples the colour maps as the package is built, which spares every page the rest of their library.
import { rgb } from 'd3-color';
import * as maps from 'd3-scale-chromatic';

const shades = 256;

const interpolators = {
  viridis: maps.interpolateViridis,
  magma: maps.interpolateMagma,
  inferno: maps.interpolateInferno,
  cividis: maps.interpolateCividis,
  turbo: maps.interpolateTurbo,
  greys: maps.interpolateGreys,
  diverging: (t) => maps.interpolateRdBu(1 - t),
  // Neither end is near a page's black or white.
  deviation: (t) => maps.interpolateMagma(0.4 + 0.52 * t),
};

/** For red, green and blue, the change from each shade to the next, since those compress well. */
function steps(interpolate) {
  const colours = Array.from({ length: shades }, (_, i) => rgb(interpolate(i / (shades - 1))));
  return ['r', 'g', 'b'].map((part) =>
    colours.map((colour, i) => colour[part] - (colours[i - 1]?.[part] ?? 0)),
  );
}

/** The source of a module. */
export function palettesModule() {
  const entries = Object.entries(interpolators).map(([name, own]) => [name, steps(own)]);
  return `export const paletteSteps = ${JSON.stringify(Object.fromEntries(entries))};\n`;
}
