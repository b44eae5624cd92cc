import { widthOf, type Box } from '../ui/axes.js';
import { svg } from '../ui/dom.js';
import { formatWithin, type Range } from '../ui/numbers.js';
import type { Pixel } from '../plot/picture.js';

/** An axis that is seen nearly end on has no room for its labels. */
const shortestLabelled = 26;
const gap = 7;

/** For each axis, a line along the edge of the bounds that stands clearest of the body. */
export function rulers(
  bounds: readonly Range[],
  titles: readonly string[],
  pixelOf: (position: number[]) => Pixel,
  box: Box,
): SVGElement {
  const middle = pixelOf(bounds.map(([low, high]) => (low + high) / 2));
  const marks = bounds.flatMap((ends, axis) => {
    const edges = [0, 1, 2, 3].map((corner) => {
      const side = (k: number): number => (corner >> ((k - axis + 2) % 3)) & 1;
      return ends.map((end) => pixelOf(bounds.map((own, k) => (k === axis ? end : own[side(k)]))));
    });
    const [dx, dy] = [0, 1].map((k) => edges[0][1][k] - edges[0][0][k]);
    const length = Math.hypot(dx, dy);
    if (!(length > 4)) return [];
    // Outward is downward, or leftward for an upright axis.
    const sign = Math.abs(dx) > 1e-6 * length ? Math.sign(dx) : Math.sign(dy);
    const out = [(-dy * sign) / length, (dx * sign) / length];
    const clearance = ([[x, y]]: Pixel[]): number =>
      (x - middle[0]) * out[0] + (y - middle[1]) * out[1];
    const [from] = edges.sort((a, b) => clearance(b) - clearance(a))[0];
    const at = (share: number, away: number): number[] => [
      from[0] + share * dx + away * out[0],
      from[1] + share * dy + away * out[1],
    ];
    const anchor = out[0] < -0.6 ? 'end' : out[0] > 0.6 ? 'start' : 'middle';
    const label = (share: number, away: number, text: string): SVGElement => {
      const [x, y] = at(share, gap + away);
      // A title that has no room beside an upright axis goes above it.
      if (anchor === 'end' && x - widthOf([{ value: 0, text }]) < box.left && share === 0.5)
        return svg('text', { x: box.left, y: Math.min(from[1], from[1] + dy) - 10 }, text);
      return svg('text', { x, y: y + 4, 'text-anchor': anchor }, text);
    };
    const line = ([x1, y1]: number[], [x2, y2]: number[]) =>
      svg('line', { class: 'ruler', x1, y1, x2, y2 });
    const numbered = length > shortestLabelled;
    const inset = Math.min(0.2, 6 / length);
    return [
      line(at(0, gap), at(1, gap)),
      ...[0, 1].map((end) => line(at(end, gap - 3), at(end, gap + 3))),
      ...(numbered
        ? ends.map((end, k) => label(k ? 1 - inset : inset, 10, formatWithin(end, ends)))
        : []),
      label(0.5, numbered && length < 110 ? 24 : 10, titles[axis]),
    ];
  });
  const clip = { x: box.left, y: box.top, width: box.width, height: box.height };
  return svg('svg', { ...clip, viewBox: Object.values(clip).join(' ') }, ...marks);
}
