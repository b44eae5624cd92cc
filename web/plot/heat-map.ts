import { scaleLinear } from 'd3-scale';

import { bottomAxis, linearTicks, sideAxis, widthOf, type Box } from '../ui/axes.js';
import { fill, html, svg } from '../ui/dom.js';
import { formatNumber, digitsToResolve, rangeOf, widen, type Range } from '../ui/numbers.js';
import { paint, paintColourBar } from './colour.js';
import { meshSheet } from './mesh-sheet.js';
import { cutAxis, dimensionsOf, type Drawn, type Picture } from './picture.js';
import { gridSheet, type Sheet } from './sheet.js';

interface Size {
  width: number;
  height: number;
}

interface Layout {
  box: Box;
  bar: Box;
  marks: SVGElement[];
}

/** Below this width there is no room for axes, and the colour bar goes underneath. */
const compactWidth = 210;

function place(element: HTMLElement, box: Box): void {
  for (const side of ['left', 'top', 'width', 'height'] as const) {
    element.style[side] = `${box[side]}px`;
  }
}

/** The largest box of the given proportions, centred in `space`. */
function fit(space: Box, aspect: number | undefined): Box {
  const [spareWidth, spareHeight] = [Math.max(1, space.width), Math.max(1, space.height)];
  const width = Math.ceil(aspect ? Math.min(spareWidth, spareHeight * aspect) : spareWidth);
  const height = Math.ceil(aspect ? width / aspect : spareHeight);
  const left = Math.round(space.left + (spareWidth - width) / 2);
  return { left, top: Math.round(space.top + (spareHeight - height) / 2), width, height };
}

function compactLayout(size: Size, sheet: Sheet, range: Range): Layout {
  const box = fit({ left: 0, top: 0, width: size.width, height: size.height - 26 }, sheet.aspect);
  const bar = { ...box, top: box.top + box.height + 5, height: 6 };
  const end = (value: number, x: number, anchor: string): SVGElement => {
    const text = formatNumber(value, Math.max(2, digitsToResolve(value, range[1] - range[0])));
    return svg('text', { x, y: bar.top + 18, 'text-anchor': anchor }, text);
  };
  const marks = [end(range[0], bar.left, 'start'), end(range[1], bar.left + bar.width, 'end')];
  return { box, bar, marks };
}

function fullLayout(size: Size, sheet: Sheet, range: Range, names: readonly string[]): Layout {
  const [xTitle, yTitle] = sheet.axes.map((axis) => names[axis]);
  const height = size.height - (xTitle ? 42 : 28);
  const tickCount = Math.min(height, size.width / (sheet.aspect ?? 1)) / 70;
  const yTicks = linearTicks(sheet.down, tickCount);
  const barTicks = linearTicks(range, tickCount + 1);
  const left = widthOf(yTicks) + (yTitle ? 24 : 10);
  // Room for six digits keeps the map still while its colour bar's labels change.
  const right = 24 + Math.max(widthOf(barTicks), 40);
  const box = fit({ left, top: 7, width: size.width - left - right, height }, sheet.aspect);
  const bar = { ...box, left: box.left + box.width + 8, width: 9 };
  const bottom = box.top + box.height;
  const x = scaleLinear(sheet.across, [box.left, box.left + box.width]);
  const marks = [
    bottomAxis(box, x, linearTicks(sheet.across, box.width / 70), xTitle),
    sideAxis('left', box, scaleLinear(sheet.down, [box.top, bottom]), yTicks, yTitle),
    sideAxis('right', bar, scaleLinear(range, [bottom, box.top]), barTicks),
  ];
  return { box, bar, marks };
}

function colourRange({ values, min, max, colormap }: Picture): Range {
  const [low, high] = rangeOf(values);
  const reach = Math.max(-low, high);
  const [from, to] = colormap === 'diverging' ? [-reach, reach] : [low, high];
  return widen([min ?? Math.min(from, max ?? from), max ?? Math.max(to, min ?? to)]);
}

/** A field of two axes, or a slice of three, with its axes and colour bar. */
export class HeatMap {
  readonly #image = html('canvas', { class: 'field' });
  readonly #frame = html('div', { class: 'frame' }, this.#image);
  readonly #bar = html('canvas', { class: 'bar' });
  readonly root = html('div', {}, this.#frame, this.#bar);

  draw(drawing: SVGSVGElement, size: Size, picture: Picture): Drawn {
    const { values, std, coords, shape = [], colormap = 'viridis', axes = [] } = picture;
    const sheet = coords ? meshSheet(picture, coords) : gridSheet(picture, shape);
    const range = colourRange(picture);
    const compact = size.width < compactWidth;
    const { box, bar, marks } = compact
      ? compactLayout(size, sheet, range)
      : fullLayout(size, sheet, range, axes);
    fill(drawing, ...marks);

    const density = Math.min(devicePixelRatio, 2);
    const raster = sheet.raster(
      values,
      Math.ceil(box.width * density),
      Math.ceil(box.height * density),
    );
    const [overX, overY] = [sheet.overhang[0] * box.width, sheet.overhang[1] * box.height];
    place(this.#frame, box);
    place(this.#image, {
      left: -overX,
      top: -overY,
      width: box.width + 2 * overX,
      height: box.height + 2 * overY,
    });
    // Enlarged cells keep their edges; a grid finer than the screen is averaged.
    this.#image.classList.toggle('cells', !coords && raster.width <= box.width * density);
    paint(this.#image, raster, colormap, range);
    place(this.#bar, bar);
    paintColourBar(this.#bar, colormap, !compact);

    return {
      box,
      range,
      axes: dimensionsOf(picture) === 3 ? [...sheet.axes, cutAxis(picture)] : [...sheet.axes],
      step: sheet.step,
      probe(u, v) {
        const node = sheet.nearest(u, v);
        if (!node) return undefined;
        const probe = {
          position: node.position,
          value: node.read(values),
          std: std && node.read(std),
        };
        return { probe, x: box.left + node.u * box.width, y: box.top + node.v * box.height };
      },
    };
  }
}
