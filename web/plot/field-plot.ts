import { h, render } from 'preact';

import type { SolidView } from '../solid/view.js';
import { withUnit } from '../ui/captions.js';
import { fill, html, setText, svg } from '../ui/dom.js';
import { LoadFailure } from '../ui/load-failure.js';
import { bandText, clamp, extremesOf, formatWithin, rangeOf, type Range } from '../ui/numbers.js';
import { Tile, type Figure } from '../ui/tile.js';
import { ColourFrame, place } from './colour-frame.js';
import { boundsOf, kindOf, longestSide, placeText, positionOf } from './geometry.js';
import { Gestures, helpFor, pixelIn } from './gestures.js';
import { HeatMap } from './heat-map.js';
import { drawLine } from './line.js';
import { drawMarks } from './marks.js';
import { checkPicture, inDecades, squeeze, stdOf } from './picture.js';
import type { Drawn, Picture, Probe, Size } from './picture.js';
import { restPose, type Pose } from './pose.js';

const restMilliseconds = 250;
let plots = 0;

const arrows: Partial<Record<string, readonly [number, number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** The numbers of a picture without axes. */
export function figuresOf(picture: Picture): Figure[] {
  const [names, units] = [picture.name, picture.unit].map((texts) => [texts ?? []].flat());
  return Array.from(picture.values, (value, i) => ({
    title: names[i] ?? 'Value',
    unit: units[i] ?? '',
    value,
    std: stdOf(picture)?.[i],
  }));
}

export interface PlotListeners {
  onProbe(probe: Probe | undefined): void;
  /** Hears of a place that was clicked, or chosen with Enter. */
  onPick?(probe: Probe): void;
  /** The pose has changed. It is `done` once it has rested for a moment. */
  onSteer(done: boolean): void;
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
  readonly #under = svg('svg', { class: 'drawing', 'aria-hidden': 'true' });
  readonly #over = svg('svg', { class: 'drawing', 'aria-hidden': 'true' });
  readonly #help = html('div', { class: 'help', id: `help-${plots++}` });
  readonly #drawing = svg('svg', { class: 'drawing', 'aria-hidden': 'true' });
  readonly #scalars = html('div', { class: 'scalars' });
  readonly #wait = html('div', { class: 'wait', role: 'status' });
  readonly #summit = html('div', { class: 'summit', hidden: true });
  readonly #pin = html('div', { class: 'pin', hidden: true });
  readonly #ring = html('div', { class: 'ring', hidden: true });
  readonly #readout = html('div', { class: 'readout', part: 'readout', role: 'status' });
  readonly root = html(
    'div',
    {
      class: 'plot',
      part: 'plot',
      role: 'group',
      'aria-roledescription': 'plot',
      'aria-describedby': this.#help.id,
    },
    this.#under,
    this.#frame.root,
    this.#drawing,
    this.#over,
    this.#help,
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
    reset: () => Object.assign(this.pose, restPose),
    redraw: () => {
      this.#probe(undefined);
      this.drawSoon();
      this.#listeners.onSteer(false);
      this.#awaitRest();
    },
  });
  readonly #listeners: PlotListeners;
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
  #peakLine = '';
  #map: HeatMap | undefined;
  #solid: SolidView | 'loading' | 'failed' | undefined;
  #drawn: Drawn | undefined;
  #cursor: readonly [u: number, v: number] | undefined;
  #nextFrame = 0;
  #restTimer: ReturnType<typeof setTimeout> | undefined;
  #onScreen = true;
  #stale = false;

  constructor(
    listeners: PlotListeners,
    readonly pose: Pose = { ...restPose },
  ) {
    this.#listeners = listeners;
    this.#frame.canvas.addEventListener('contextrestored', () => this.drawSoon());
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

  drawSoon(): void {
    cancelAnimationFrame(this.#nextFrame);
    this.#nextFrame = requestAnimationFrame(() => this.#draw());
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
    const figures = picture && kind === 'scalars' ? figuresOf(picture) : [];
    const tiles = figures.map((figure) => h(Tile, figure));
    if (tiles.length > 0 || this.#scalars.firstChild) render(tiles, this.#scalars);
    setText(this.#help, kind === 'solid' || kind === 'map' ? helpFor(kind === 'solid') : '');

    const values = picture?.values ?? [];
    const extremes = extremesOf(values);
    const [low, high] = rangeOf(values, extremes);
    this.#range = rangeOf([low, high, ...(picture?.covers ?? [])]);
    this.#peak = picture?.peak && kind !== 'scalars' ? extremes[-low > high ? 0 : 1] : -1;
    this.#peakLine = picture && this.#peak >= 0 ? this.#peakText(picture) : '';
    // It must have its room before the plot is measured.
    if (!this.#drawn || !this.#peakLine) setText(this.caption, this.#peakLine);
    this.#draw();
  }

  #awaitRest(): void {
    clearTimeout(this.#restTimer);
    this.#restTimer = setTimeout(
      () => (this.#gestures.active ? this.#awaitRest() : this.#listeners.onSteer(true)),
      restMilliseconds,
    );
  }

  #peakText(picture: Picture): string {
    const position = positionOf(picture, this.#peak);
    const value = formatWithin(
      picture.values[this.#peak],
      this.#range,
      0.001 * (this.#range[1] - this.#range[0]),
    );
    const amount = withUnit(value, picture.unit?.toString());
    return `${picture.name ?? 'Value'}: peak ${amount} at ${placeText(picture, position, [...position.keys()])}`;
  }

  #draw(): void {
    // Asking for the size after every change would lay the page out twice a frame.
    const size = (this.#size ??= { width: this.root.clientWidth, height: this.root.clientHeight });
    const picture = this.#picture;
    const drawable = picture && kindOf(picture) !== 'scalars';
    this.#stale = !!drawable && (!this.#onScreen || size.width === 0);
    if (this.#stale) return setText(this.caption, this.#peakLine);
    const drawn = (this.#drawn = drawable ? this.#drawField(picture, size) : undefined);
    if (!drawn) fill(this.#drawing);
    if (!drawn || this.#wait.firstChild) this.#showWait(!!drawable && !drawn);
    const [under, over] =
      picture?.marks && drawn?.pixelOf
        ? drawMarks(picture.marks, drawn.pixelOf, longestSide(boundsOf(picture)), drawn.box)
        : [[], []];
    fill(this.#under, ...under);
    fill(this.#over, ...over);
    this.#frame.root.hidden = this.#gestures.buttons.hidden = !drawn?.steering;
    this.root.classList.toggle('free', !!drawn?.steering?.free);

    markNode(this.#summit, drawn, this.#peak, 7);
    const isUnseen = drawn && this.#peakLine && this.#summit.hidden;
    setText(this.caption, isUnseen ? `${this.#peakLine} (hidden)` : this.#peakLine);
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
    const view = kind === 'map' ? (this.#map ??= new HeatMap(this.pose)) : this.#solidView();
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

  /** Undefined until its code has arrived. */
  #solidView(): SolidView | undefined {
    if (this.#solid) return typeof this.#solid === 'string' ? undefined : this.#solid;
    this.#solid = 'loading';
    void import('../solid/view.js')
      .then(({ startSolidView }) => startSolidView(this.pose))
      .catch(() => 'failed' as const)
      .then((view) => {
        this.#solid = view;
        this.#draw();
      });
    return undefined;
  }

  #showWait(waits: boolean): void {
    const retry = (): void => {
      this.#solid = undefined;
      this.#draw();
    };
    const cause = 'It is solid.js, beside element.js.';
    const failure = h(LoadFailure, { subject: 'The 3D view', cause, retry });
    render(waits && (this.#solid === 'failed' ? failure : 'Loading the 3D view…'), this.#wait);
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
      const number = formatWithin(value, this.#range, std);
      const amount = withUnit(number, picture.unit?.toString()) + bandText(std);
      setText(this.#readout, `${name}${amount}\n${placeText(picture, position, drawn.axes)}`);
      this.root.style.setProperty('--x', `${found.x}px`);
      this.root.style.setProperty('--y', `${found.y}px`);
      // Sliding the label by the share of the way across keeps it inside the plot.
      this.root.style.setProperty('--across', String(found.x / this.root.clientWidth));
      this.#readout.classList.toggle('below', found.y < 56);
    } else {
      setText(this.#readout, '');
    }
    this.#listeners.onProbe(found?.probe);
  }

  #pick(): void {
    const found = this.#cursor && this.#drawn?.probe(...this.#cursor);
    if (found) this.#listeners.onPick?.(found.probe);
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
