import type { SolidView } from '../solid/view.js';
import { fill, html, setText, svg } from '../ui/dom.js';
import { band95, clamp, digitsToResolve, extremesOf } from '../ui/numbers.js';
import { formatNumber, formatWithin, rangeOf, type Range } from '../ui/numbers.js';
import { ColourFrame, place } from './colour-frame.js';
import { kindOf, placeText, positionOf } from './geometry.js';
import { Gestures, pixelIn } from './gestures.js';
import { HeatMap } from './heat-map.js';
import { drawLine } from './line.js';
import { checkPicture, inDecades, squeeze, stdOf } from './picture.js';
import type { Drawn, Picture, Probe, Size } from './picture.js';

const arrows: Partial<Record<string, readonly [number, number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

function bandText(std: number | undefined): string {
  return std === undefined ? '' : ` ± ${formatNumber(band95 * std, 2)} (95%)`;
}

export function scalarTile(name: string, value: number, std: number | undefined): HTMLElement {
  const digits = Math.max(4, std ? Math.min(digitsToResolve(value, std), 8) : 0);
  return html(
    'div',
    { class: 'scalar' },
    html('span', {}, name),
    html('strong', {}, formatNumber(value, digits)),
    html('span', {}, bandText(std)),
  );
}

function scalarTiles(picture: Picture): HTMLElement[] {
  const { values, name } = picture;
  const names = typeof name === 'string' ? [name] : (name ?? []);
  return Array.from(values, (value, i) =>
    scalarTile(names[i] ?? 'Value', value, stdOf(picture)?.[i]),
  );
}

/** Hides the mark for a node of -1, and for one that is out of view. */
function markNode(mark: HTMLElement, drawn: Drawn | undefined, node: number, size: number): void {
  const [x, y] = (node >= 0 && drawn?.locate(node)) || [NaN, NaN];
  const { left = 0, top = 0, width = 0, height = 0 } = drawn?.box ?? {};
  mark.hidden = !(Math.min(x - left, left + width - x, y - top, top + height - y) > -1);
  if (!mark.hidden) place(mark, { left: x, top: y, width: size, height: size });
}

/** Draws any picture, follows its container's size, and reads out the value under the pointer. */
export class FieldPlot {
  readonly #frame = new ColourFrame();
  readonly #heatMap = new HeatMap();
  readonly #drawing = svg('svg', { class: 'drawing', 'aria-hidden': 'true' });
  readonly #scalars = html('div', { class: 'scalars' });
  readonly #wait = html('div', { class: 'wait', role: 'status' });
  readonly #summit = html('div', { class: 'summit', hidden: true });
  readonly #pin = html('div', { class: 'pin', hidden: true });
  readonly #ring = html('div', { class: 'ring', hidden: true });
  readonly #readout = html('div', { class: 'readout', part: 'readout', role: 'status' });
  readonly root = html(
    'div',
    { class: 'plot', part: 'plot', role: 'group', 'aria-roledescription': 'plot' },
    this.#frame.root,
    this.#drawing,
    this.#scalars,
    this.#wait,
    this.#summit,
    this.#pin,
    this.#ring,
    this.#readout,
  );
  /** Goes under the root. */
  readonly caption = html('p', { class: 'peak', part: 'peak' });
  readonly #gestures = new Gestures(this.root, {
    drawn: () => this.#drawn,
    redraw: () => {
      this.#probe(undefined);
      cancelAnimationFrame(this.#nextFrame);
      this.#nextFrame = requestAnimationFrame(() => this.#draw());
    },
  });
  readonly #onProbe: (probe: Probe | undefined) => void;
  readonly #onPick: ((probe: Probe) => void) | undefined;
  readonly #resizes = new ResizeObserver(() => {
    this.#size = undefined;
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
  #decades: Picture | undefined;
  #size: Size | undefined;
  #range: Range = [0, 0];
  #peak = -1;
  #solid: SolidView | 'loading' | undefined;
  #drawn: Drawn | undefined;
  #cursor: readonly [u: number, v: number] | undefined;
  #nextFrame = 0;
  #onScreen = true;
  #stale = false;

  /** `onPick` hears of a place that was clicked, or chosen with Enter. */
  constructor(onProbe: (probe: Probe | undefined) => void, onPick?: (probe: Probe) => void) {
    this.#onProbe = onProbe;
    this.#onPick = onPick;
    this.root.append(this.#gestures.buttons);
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
    if (this.root.ariaLabel !== text) this.root.ariaLabel = text;
  }

  show(given: Picture | undefined): void {
    if (given) checkPicture(given);
    const picture = (this.#picture = given && squeeze(given));
    this.#decades = undefined;
    const kind = picture && kindOf(picture);
    if (this.root.classList.contains('flat') || !this.#drawn) this.#size = undefined;
    this.root.classList.toggle('flat', kind === 'scalars');
    this.root.classList.toggle('solid', kind === 'solid');
    const tabIndex = kind && kind !== 'scalars' ? 0 : -1;
    if (this.root.tabIndex !== tabIndex) this.root.tabIndex = tabIndex;
    fill(this.#scalars, ...(picture && kind === 'scalars' ? scalarTiles(picture) : []));

    const values = picture?.values ?? [];
    const extremes = extremesOf(values);
    const [low, high] = rangeOf(values, extremes);
    this.#range = rangeOf([low, high, ...(picture?.covers ?? [])]);
    this.#peak = picture?.peak && kind !== 'scalars' ? extremes[-low > high ? 0 : 1] : -1;
    setText(this.caption, picture && this.#peak >= 0 ? this.#peakText(picture) : '');
    if (!picture) this.#heatMap.reset();
    this.#draw();
  }

  #peakText(picture: Picture): string {
    const position = positionOf(picture, this.#peak);
    const value = formatWithin(
      picture.values[this.#peak],
      this.#range,
      0.001 * (this.#range[1] - this.#range[0]),
    );
    return `Peak ${value} at ${placeText(picture, position, [...position.keys()])}`;
  }

  #draw(): void {
    // Asking for the size after every change would lay the page out twice a frame.
    const size = (this.#size ??= { width: this.root.clientWidth, height: this.root.clientHeight });
    const picture = this.#picture;
    const drawable = picture && kindOf(picture) !== 'scalars';
    this.#stale = !!drawable && (!this.#onScreen || size.width === 0);
    if (this.#stale) return;
    const drawn = (this.#drawn = drawable ? this.#drawField(picture, size) : undefined);
    if (!drawn) fill(this.#drawing);
    if (drawn || !drawable) setText(this.#wait, '');
    this.#frame.root.hidden = this.#gestures.buttons.hidden = !drawn?.steering;
    this.root.classList.toggle('free', !!drawn?.steering?.free);

    markNode(this.#summit, drawn, this.#peak, 7);
    markNode(this.#pin, drawn, picture?.pin ?? -1, 12);
    if (drawn) {
      const { left, top, width } = drawn.box;
      place(this.#gestures.buttons, {
        left: left + width - 80,
        top: top + 4,
        width: 76,
        height: 24,
      });
    }
    this.#probe(picture && this.#cursor);
  }

  #drawField(picture: Picture, size: Size): Drawn | undefined {
    const kind = kindOf(picture);
    const log = picture.scale === 'log' && this.#range[0] > 0;
    const scaled: Picture = { ...picture, scale: log ? 'log' : 'linear' };
    if (kind === 'line') return drawLine(this.#drawing, size, scaled);
    const view = kind === 'map' ? this.#heatMap : this.#solidView();
    const shown = log ? (this.#decades ??= inDecades(scaled)) : picture;
    const [low, high] = this.#range;
    const key = log
      ? this.#frame.key(size, shown, [Math.log10(low), Math.log10(high)])
      : this.#frame.key(size, scaled, this.#range);
    const drawn = view?.draw(this.#drawing, this.#frame.canvas, key, shown);
    if (!drawn || !log) return drawn;
    const probe: Drawn['probe'] = (u, v) => {
      const found = drawn.probe(u, v);
      return found && { ...found, probe: { ...found.probe, value: 10 ** found.probe.value } };
    };
    return { ...drawn, probe };
  }

  /** Undefined until its code has arrived. A failure is tried again with the next picture. */
  #solidView(): SolidView | undefined {
    if (this.#solid) return this.#solid === 'loading' ? undefined : this.#solid;
    this.#solid = 'loading';
    setText(this.#wait, 'Loading the 3D view…');
    import('../solid/view.js')
      .then(({ startSolidView }) => startSolidView())
      .then(
        (view) => {
          this.#solid = view;
          this.#draw();
        },
        () => {
          this.#solid = undefined;
          setText(
            this.#wait,
            'The 3D view could not be loaded. It is solid.js, beside element.js.',
          );
        },
      );
    return undefined;
  }

  #probe(cursor: readonly [number, number] | undefined): void {
    if (!cursor && !this.#cursor) return;
    this.#cursor = cursor;
    const [drawn, picture] = [this.#drawn, this.#picture];
    const found = cursor && drawn?.probe(...cursor);
    this.#ring.hidden = !found;
    if (picture && drawn && found) {
      const { position, value, std } = found.probe;
      const name = typeof picture.name === 'string' ? `${picture.name} = ` : '';
      const amount = formatWithin(value, this.#range, std) + bandText(std);
      setText(this.#readout, `${name}${amount}\n${placeText(picture, position, drawn.axes)}`);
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

  #pick(): void {
    const found = this.#cursor && this.#drawn?.probe(...this.#cursor);
    if (found) this.#onPick?.(found.probe);
  }

  #listen(): void {
    const point = (event: PointerEvent): void => {
      if (!this.#drawn || (event.type === 'pointermove' && this.#gestures.active)) return;
      const { box } = this.#drawn;
      const [x, y] = pixelIn(this.root, event);
      const [u, v] = [(x - box.left) / box.width, (y - box.top) / box.height];
      this.#probe(Math.min(u, v) >= 0 && Math.max(u, v) <= 1 ? [u, v] : undefined);
    };
    this.root.addEventListener('pointermove', point);
    this.root.addEventListener('pointerdown', point);
    this.root.addEventListener('pointerleave', (event) => {
      // A finger leaves when it lifts, which is just when its owner can see the read-out.
      if (event.pointerType !== 'touch') this.#probe(undefined);
    });
    // A drag that steers has taken the cursor away, and so picks nothing.
    this.root.addEventListener('click', ({ target }) => target === this.root && this.#pick());
    this.root.addEventListener('blur', () => {
      this.#probe(undefined);
    });
    this.root.addEventListener('keydown', (event) => {
      if (event.key === 'Escape') this.#probe(undefined);
      if (event.key === 'Enter') this.#pick();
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
