import { scaleLinear } from 'd3-scale';

import { bottomAxis, linearTicks, sideAxis, widthOf, type Box } from '../ui/axes.js';
import { refill } from '../ui/dom.js';
import { clamp, type Range } from '../ui/numbers.js';
import { place, type Key } from './colour-frame.js';
import { positionOf } from './geometry.js';
import { lastFor } from './memo.js';
import { meshSheet } from './mesh-sheet.js';
import { dimensionsOf, stdOf, type Drawn, type Picture, type Pixel, type Size } from './picture.js';
import type { Pose } from './pose.js';
import { gridSheet, type Sheet, type Window } from './sheet.js';

const mostZoom = 4096;

const along = ([from, to]: Range, share: number): number => from + share * (to - from);
const within = (ends: Range, [from, to]: Range): Range => [along(ends, from), along(ends, to)];

/** A field of two axes, or a layer of three, with its axes. It pans and zooms. */
export class HeatMap {
  readonly #axes = lastFor<SVGElement[]>();

  constructor(readonly pose: Pose) {}

  draw(drawing: SVGSVGElement, canvas: HTMLCanvasElement, key: Key, picture: Picture): Drawn {
    const { coords, shape = [], axes = [] } = picture;
    const sheet = coords ? meshSheet(picture, coords) : gridSheet(picture, shape);
    const [xTitle, yTitle] = sheet.axes.map((axis) => axes[axis]);
    const sideTicks = ({ box, window }: { box: Box; window: Window }) =>
      linearTicks(within(sheet.down, window[1]), box.height / 70);
    const { space } = key;
    const left = widthOf(sideTicks(this.#layOut(sheet, space))) + (yTitle ? 24 : 10);
    const inner = {
      ...space,
      left,
      width: space.width - left,
      height: space.height - (xTitle ? 35 : 21),
    };
    const { box, window, whole } = this.#layOut(sheet, key.compact ? space : inner);

    const x = scaleLinear(window[0], [box.left, box.left + box.width]);
    const y = scaleLinear(window[1], [box.top, box.top + box.height]);
    const [across, down] = [within(sheet.across, window[0]), within(sheet.down, window[1])];
    const drawnAxes = this.#axes([box, across, down, xTitle, yTitle], () => [
      bottomAxis(box, scaleLinear(across, x.range()), linearTicks(across, box.width / 70), xTitle),
      sideAxis('left', box, scaleLinear(down, y.range()), sideTicks({ box, window }), yTitle),
    ]);
    refill(drawing, ...(key.compact ? [] : drawnAxes), ...key.placeAround(box));

    const density = Math.min(devicePixelRatio, 2);
    const pixels = {
      width: Math.ceil(box.width * density),
      height: Math.ceil(box.height * density),
    };
    const [u, v] = sheet.paint(canvas, key.colours, window, pixels);
    const [width, height] = [x(u[1]) - x(u[0]), y(v[1]) - y(v[0])];
    place(canvas, { left: x(u[0]) - box.left, top: y(v[0]) - box.top, width, height });
    // Enlarged cells keep their edges; a grid finer than the screen is averaged.
    canvas.classList.toggle('cells', !coords && canvas.width <= width * density);

    const pixelOf = (node: number): Pixel | undefined => {
      const at = sheet.locate(node);
      return at && [x(at[0]), y(at[1])];
    };
    const pan = ([dx, dy]: Pixel): void => {
      const [u, v] = this.pose.pan;
      this.pose.pan = [u + dx / whole.width, v + dy / whole.height];
    };
    return {
      box,
      axes: dimensionsOf(picture) === 3 ? [0, 1, 2] : [...sheet.axes],
      step: coords
        ? sheet.step
        : [(sheet.step[0] * whole.width) / box.width, (sheet.step[1] * whole.height) / box.height],
      locate: pixelOf,
      pixelOf: (position) => [
        scaleLinear(across, x.range())(position[sheet.axes[0]]),
        scaleLinear(down, y.range())(position[sheet.axes[1]]),
      ],
      probe(shareAcross, shareDown) {
        const node = sheet.nodeAt(along(window[0], shareAcross), along(window[1], shareDown));
        if (node === undefined) return undefined;
        const [nodeX, nodeY] = pixelOf(node) ?? [0, 0];
        return {
          probe: {
            position: positionOf(picture, node),
            value: picture.values[node],
            std: stdOf(picture)?.[node],
          },
          x: clamp(nodeX, box.left, box.left + box.width),
          y: clamp(nodeY, box.top, box.top + box.height),
        };
      },
      steering: {
        free: this.pose.zoom > 1,
        drag: pan,
        zoom: (factor, [aboutX, aboutY]) => {
          const before = this.pose.zoom;
          this.pose.zoom = clamp(before * factor, 1, mostZoom);
          const pull = 1 - before / this.pose.zoom;
          pan([
            pull * (box.left + box.width / 2 - aboutX),
            pull * (box.top + box.height / 2 - aboutY),
          ]);
        },
      },
    };
  }

  /** The whole sheet in pixels, the box that shows it, and the part that fits. */
  #layOut({ aspect }: Sheet, space: Box): { whole: Size; box: Box; window: Window } {
    const [roomX, roomY] = [Math.max(1, space.width), Math.max(1, space.height)];
    const fitted = aspect ? Math.min(roomX, roomY * aspect) : roomX;
    const whole = {
      width: this.pose.zoom * fitted,
      height: this.pose.zoom * (aspect ? fitted / aspect : roomY),
    };
    const shares = [Math.min(1, roomX / whole.width), Math.min(1, roomY / whole.height)];
    const pan = shares.map((share, k) => clamp(this.pose.pan[k], (share - 1) / 2, (1 - share) / 2));
    this.pose.pan = [pan[0], pan[1]];
    const [u, v] = shares.map((share, k): Range => [
      (1 - share) / 2 - pan[k],
      (1 + share) / 2 - pan[k],
    ]);
    const [width, height] = [
      Math.ceil(shares[0] * whole.width),
      Math.ceil(shares[1] * whole.height),
    ];
    const [left, top] = [space.left + (roomX - width) / 2, space.top + (roomY - height) / 2].map(
      Math.round,
    );
    return { whole, box: { left, top, width, height }, window: [u, v] };
  }
}
