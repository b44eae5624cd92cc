import { fill, html, setText, svg } from '../ui/dom.js';
import { band95, clamp, digitsToResolve, formatNumber, formatWithin } from '../ui/numbers.js';
import { HeatMap } from './heat-map.js';
import { drawLine } from './line.js';
import { checkPicture, dimensionsOf, squeeze } from './picture.js';
import type { Drawn, Picture, Probe } from './picture.js';

const arrows: Partial<Record<string, readonly [number, number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

function bandText(std: number | undefined): string {
  return std === undefined ? '' : ` ± ${formatNumber(band95 * std, 2)}`;
}

function scalarTiles({ values, std, name }: Picture): HTMLElement[] {
  const names = typeof name === 'string' ? [name] : (name ?? []);
  return Array.from(values, (value, i) => {
    const digits = Math.max(4, std ? Math.min(digitsToResolve(value, std[i]), 8) : 0);
    return html(
      'div',
      { class: 'scalar' },
      html('span', {}, names[i] ?? 'Value'),
      html('strong', {}, formatNumber(value, digits)),
      html('span', {}, std && `${bandText(std[i])} (95%)`),
    );
  });
}

/** Draws any picture, follows its container's size, and reads out the value under the pointer. */
export class FieldPlot {
  readonly #heatMap = new HeatMap();
  readonly #drawing = svg('svg', { class: 'drawing', 'aria-hidden': 'true' });
  readonly #scalars = html('div', { class: 'scalars' });
  readonly #ring = html('div', { class: 'ring', hidden: true });
  readonly #readout = html('div', { class: 'readout', part: 'readout', role: 'status' });
  readonly root = html(
    'div',
    { class: 'plot', part: 'plot', role: 'group', 'aria-roledescription': 'plot' },
    this.#heatMap.root,
    this.#drawing,
    this.#scalars,
    this.#ring,
    this.#readout,
  );
  readonly #onProbe: (probe: Probe | undefined) => void;
  readonly #resizes = new ResizeObserver(() => {
    this.#draw();
  });
  readonly #sightings = new IntersectionObserver(
    (entries) => {
      this.#onScreen = entries.at(-1)?.isIntersecting ?? true;
      if (this.#stale) this.#draw();
    },
    { rootMargin: '100%' },
  );
  #picture: Picture | undefined;
  #drawn: Drawn | undefined;
  #cursor: readonly [u: number, v: number] | undefined;
  #onScreen = true;
  #stale = false;

  constructor(onProbe: (probe: Probe | undefined) => void) {
    this.#onProbe = onProbe;
    this.#listen();
  }

  connect(): void {
    this.#resizes.observe(this.root);
    this.#sightings.observe(this.root);
  }

  disconnect(): void {
    this.#resizes.disconnect();
    this.#sightings.disconnect();
  }

  describe(text: string): void {
    this.root.setAttribute('aria-label', text);
  }

  show(picture: Picture | undefined): void {
    if (picture) checkPicture(picture);
    this.#picture = picture && squeeze(picture);
    const dimensions = this.#picture ? dimensionsOf(this.#picture) : undefined;
    this.root.classList.toggle('flat', dimensions === 0);
    this.root.tabIndex = dimensions ? 0 : -1;
    fill(this.#scalars, ...(picture && dimensions === 0 ? scalarTiles(picture) : []));
    this.#draw();
  }

  #draw(): void {
    const size = { width: this.root.clientWidth, height: this.root.clientHeight };
    const picture = this.#picture;
    const dimensions = picture ? dimensionsOf(picture) : 0;
    this.#stale = dimensions > 0 && (!this.#onScreen || size.width === 0);
    if (this.#stale) return;
    this.#heatMap.root.hidden = dimensions < 2;
    if (!picture || dimensions === 0) {
      fill(this.#drawing);
      this.#drawn = undefined;
    } else if (dimensions === 1) {
      this.#drawn = drawLine(this.#drawing, size, picture);
    } else {
      this.#drawn = this.#heatMap.draw(this.#drawing, size, picture);
    }
    this.#probe(this.#cursor);
  }

  #probe(cursor: readonly [number, number] | undefined): void {
    if (!cursor && !this.#cursor) return;
    this.#cursor = cursor;
    const drawn = this.#drawn;
    const found = cursor && drawn?.probe(...cursor);
    this.#ring.hidden = !found;
    if (drawn && found) {
      const { position, value, std } = found.probe;
      const place = drawn.axes.map((axis) =>
        [this.#picture?.axes?.[axis], formatNumber(position[axis])].join(' ').trim(),
      );
      const amount = formatWithin(value, drawn.range, std) + bandText(std);
      setText(this.#readout, `${amount}\nat ${place.join(', ')}`);
      this.root.style.setProperty('--x', `${found.x}px`);
      this.root.style.setProperty('--y', `${found.y}px`);
      // Sliding the label by the share of the way across keeps it inside the plot.
      this.root.style.setProperty('--across', String(found.x / this.root.clientWidth));
      this.#readout.classList.toggle('below', found.y < 56);
    } else {
      setText(this.#readout, '');
    }
    this.#onProbe(found?.probe);
  }

  #listen(): void {
    const point = (event: PointerEvent): void => {
      if (!this.#drawn) return;
      const { box } = this.#drawn;
      const u = (event.offsetX - box.left) / box.width;
      const v = (event.offsetY - box.top) / box.height;
      this.#probe(Math.min(u, v) >= 0 && Math.max(u, v) <= 1 ? [u, v] : undefined);
    };
    this.root.addEventListener('pointermove', point);
    this.root.addEventListener('pointerdown', point);
    this.root.addEventListener('pointerleave', (event) => {
      // A finger leaves when it lifts, which is just when its owner can see the read-out.
      if (event.pointerType !== 'touch') this.#probe(undefined);
    });
    this.root.addEventListener('blur', () => {
      this.#probe(undefined);
    });
    this.root.addEventListener('keydown', (event) => {
      if (event.key === 'Escape') this.#probe(undefined);
      const arrow = arrows[event.key];
      if (!arrow || !this.#drawn || event.altKey || event.metaKey) return;
      event.preventDefault();
      const { step } = this.#drawn;
      const moved = (axis: 0 | 1): number =>
        this.#cursor
          ? clamp(this.#cursor[axis] + arrow[axis] * step[axis] * (event.shiftKey ? 10 : 1), 0, 1)
          : 0.5;
      this.#probe([moved(0), moved(1)]);
    });
  }
}

export const plotStyles = /* css */ `
:host { display: flex; min-width: 0; }
.figure {
  container-type: inline-size; contain-intrinsic-inline-size: 24rem; position: relative;
  display: flex; flex-direction: column; flex: auto; min-width: 0; min-height: 0;
}
.plot { position: relative; flex: auto; min-height: 0; border-radius: 4px; }
.plot:not(.flat) { height: var(--ifc-plot-height, min(100cqw - 50px, 26rem)); }
@container (width < 210px) {
  .plot:not(.flat) { height: var(--ifc-plot-height, calc(100cqw + 26px)); }
}
.plot * { pointer-events: none; }
.plot > svg, .frame, .frame canvas, .bar, .ring, .readout { position: absolute; }
.plot > svg { left: 0; top: 0; width: 100%; height: 100%; }
.frame { overflow: hidden; }
.frame, .bar { border-radius: 2px; box-shadow: 0 0 0 1px var(--wash); }
.cells { image-rendering: pixelated; }
.ring {
  left: var(--x); top: var(--y); width: 10px; height: 10px; margin: -5px; border-radius: 50%;
  border: 2px solid white; box-shadow: 0 0 0 1px black;
}
.readout {
  left: var(--x); top: var(--y); z-index: 1; padding: 3px 8px; border-radius: 6px;
  transform: translate(calc(-100% * var(--across)), calc(-100% - 10px));
  background: var(--ifc-readout, #14171eeb); color: var(--ifc-on-readout, white);
  font-size: 11px; line-height: 1.45; font-variant-numeric: tabular-nums; white-space: pre;
}
.readout.below { transform: translate(calc(-100% * var(--across)), 10px); }
.readout::first-line { font-size: 13px; font-weight: 600; }
.readout:empty { opacity: 0; left: 0; top: 0; padding: 0; }
.scalars { display: flex; flex-wrap: wrap; gap: 8px; }
.scalar { display: grid; flex: auto; min-width: 8rem; padding: 12px 14px; border-radius: 8px; background: var(--wash); overflow-wrap: anywhere; }
.scalar strong { font-size: 1.7em; font-weight: 600; font-variant-numeric: tabular-nums; }
.scalar span { color: var(--muted); }
`;
