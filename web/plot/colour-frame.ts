import { scaleLinear, scaleLog } from 'd3-scale';

import { linearTicks, logTicks, sideAxis, widthOf, type Box } from '../ui/axes.js';
import { html, svg } from '../ui/dom.js';
import { digitsToResolve, formatNumber, widen, type Range } from '../ui/numbers.js';
import { coloursOf } from './colour.js';
import { titleOf, type Picture, type Size } from './picture.js';
import { paint, shades, type Colours } from './pixels.js';

/** Below this width there is no room for axes, and the colour bar goes underneath. */
const compactWidth = 210;
const digitWidth = 6.3;

export function place(element: HTMLElement, box: Box): void {
  for (const side of ['left', 'top', 'width', 'height'] as const) {
    element.style[side] = `${box[side]}px`;
  }
}

function colourRange({ min, max, colormap }: Picture, [low, high]: Range): Range {
  const reach = Math.max(-low, high);
  const [from, to] = colormap === 'diverging' ? [-reach, reach] : [low, high];
  return widen([min ?? Math.min(from, max ?? from), max ?? Math.max(to, min ?? to)]);
}

/** The colours of one drawing, and the room that their bar leaves for it. */
export interface Key {
  colours: Colours;
  compact: boolean;
  space: Box;
  /** Puts the canvas in `box` and the bar beside it, and gives the bar's labels. */
  placeAround(box: Box): SVGElement[];
}

/** A canvas and its colour bar. */
export class ColourFrame {
  readonly canvas = html('canvas', { class: 'field' });
  readonly #frame = html('div', { class: 'frame' }, this.canvas);
  readonly #bar = html('canvas', { class: 'bar' });
  readonly root = html('div', {}, this.#frame, this.#bar);
  #painted: { palette: Uint32Array; compact: boolean } | undefined;

  /** On a logarithmic scale, the picture and the range of its values are in decades. */
  key(size: Size, picture: Picture, values: Range): Key {
    const range = colourRange(picture, values);
    const colours = coloursOf(picture.colormap ?? 'viridis', range);
    const compact = size.width < compactWidth;
    const title = titleOf(picture);
    const log = picture.scale === 'log';
    const labelled: Range = log ? [10 ** range[0], 10 ** range[1]] : range;
    const ticksFor = (height: number) => (log ? logTicks : linearTicks)(labelled, height / 70 + 1);
    // Room for several digits keeps the map still while its colour bar's labels change.
    const labels = Math.max(widthOf(ticksFor(size.height)), title ? 33 : 40);
    const space = compact
      ? { left: 0, top: 0, width: size.width, height: size.height - 26 }
      : {
          left: 0,
          top: 7,
          width: size.width - labels - (title ? 42 : 24),
          height: size.height - 7,
        };

    const beside = (box: Box): [Box, SVGElement[]] => {
      // A thin part still gets a bar that its title fits along.
      const height = Math.min(
        Math.max(box.height, 90, digitWidth * (title?.length ?? 0)),
        space.height - 7,
      );
      const top = Math.max(space.top, box.top + (box.height - height) / 2);
      const bar = { left: box.left + box.width + 8, top, width: 9, height };
      const ends = [top + height, top];
      const scale = log ? scaleLog(labelled, ends) : scaleLinear(range, ends);
      const fits = digitWidth * (title?.length ?? 0) < size.height || !picture.unit;
      const shown = fits ? title : `[${picture.unit}]`;
      return [bar, [sideAxis('right', bar, scale, ticksFor(height), shown)]];
    };
    const beneath = (box: Box): [Box, SVGElement[]] => {
      const bar = { ...box, top: box.top + box.height + 5, height: 6 };
      const ends = labelled.map((value, end) => {
        const text = formatNumber(
          value,
          Math.max(2, digitsToResolve(value, labelled[1] - labelled[0])),
        );
        const anchor = end === 0 ? 'start' : 'end';
        return svg(
          'text',
          { x: bar.left + end * bar.width, y: bar.top + 18, 'text-anchor': anchor },
          text,
        );
      });
      const middle = { x: bar.left + bar.width / 2, y: bar.top + 18, 'text-anchor': 'middle' };
      return [bar, [...ends, svg('text', middle, picture.unit?.toString())]];
    };
    const placeAround = (box: Box): SVGElement[] => {
      const [bar, marks] = (compact ? beneath : beside)(box);
      place(this.#frame, box);
      place(this.#bar, bar);
      if (this.#painted?.palette === colours.palette && this.#painted.compact === compact)
        return marks;
      this.#painted = { palette: colours.palette, compact };
      paint(this.#bar, compact ? shades : 1, compact ? 1 : shades, (pixels) =>
        pixels.forEach((_, i) => (pixels[i] = colours.palette[compact ? i : shades - 1 - i])),
      );
      return marks;
    };
    return { colours, compact, space, placeAround };
  }
}
