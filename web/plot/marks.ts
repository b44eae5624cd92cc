import type { Box } from '../ui/axes.js';
import { widthOf } from '../ui/axes.js';
import { svg } from '../ui/dom.js';
import { clamp } from '../ui/numbers.js';
import type { Mark, Pixel } from './picture.js';

/** An arrow's length: as a share of the domain, and at most in pixels. */
const [arrowShare, arrowPixels] = [0.22, 64];

/** What goes behind the field, and what goes over it. `size` is the longest side of the domain. */
export function drawMarks(
  marks: readonly Mark[],
  pixelOf: (position: readonly number[]) => Pixel,
  size: number,
  box: Box,
): [under: SVGElement[], over: SVGElement[]] {
  const under = marks.flatMap(({ outline }) =>
    outline ? svg('path', { class: 'support', d: `M${outline.map(pixelOf).join('L')}Z` }) : [],
  );
  const over = marks.flatMap(({ text, at, along }) => {
    const from = pixelOf(at);
    const moved = (direction: readonly number[]): number[] =>
      pixelOf(at.map((place, k) => place + (size * direction[k]) / Math.hypot(...direction))).map(
        (pixel, k) => pixel - from[k],
      );
    const unforeshortened = Math.max(
      ...at.map((_, axis) => Math.hypot(...moved(at.map((_, k) => Number(k === axis))))),
    );
    const [dx, dy] = along?.some(Boolean)
      ? moved(along).map((part) => part * Math.min(arrowShare, arrowPixels / unforeshortened))
      : [0, 0];
    const [x, y, length] = [from[0] + dx, from[1] + dy, Math.hypot(dx, dy)];
    const barb = (side: number): string =>
      `M${x},${y}l${(side * 4 * dy - 8 * dx) / length},${(-side * 4 * dx - 8 * dy) / length}`;
    const half = widthOf([{ value: 0, text }]) / 2 + 2;
    const label = {
      class: 'mark',
      'text-anchor': 'middle',
      x: clamp(x, box.left + half, box.left + box.width - half),
      y: clamp(y + (dy > 0 ? 16 : -8), box.top + 12, box.top + box.height),
    };
    const tag = {
      class: 'tag',
      x: label.x - half,
      y: label.y - 12,
      width: 2 * half,
      height: 16,
      rx: 4,
    };
    const arrow = { class: 'line second', d: `M${from}L${x},${y}${barb(1)}${barb(-1)}` };
    return [
      ...(length > 1 ? [svg('path', arrow)] : []),
      svg('rect', tag),
      svg('text', label, text),
    ];
  });
  return [under, over];
}
