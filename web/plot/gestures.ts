import { html } from '../ui/dom.js';
import type { Drawn, Pixel, Steering } from './picture.js';

const zoomStep = 1.5;
const keyDrag = 30;
const dragKeys: Partial<Record<string, Pixel>> = {
  a: [-keyDrag, 0],
  d: [keyDrag, 0],
  w: [0, -keyDrag],
  s: [0, keyDrag],
};

interface Host {
  drawn(): Drawn | undefined;
  reset(): void;
  /** Called when the view has changed. */
  redraw(): void;
}

/** What the pointer and the keys do. */
export const helpFor = (turns: boolean): string =>
  `Drag or W A S D ${turns ? 'turns, with Shift pans' : 'pans'} · + − zoom · 0 resets · arrows read values`;

export function pixelIn(element: HTMLElement, { clientX, clientY }: MouseEvent): Pixel {
  const { left, top } = element.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

/** Steers a plot by the pointer, the wheel, the keys and three buttons. */
export class Gestures {
  readonly buttons: HTMLElement;
  readonly #host: Host;
  readonly #pointers = new Map<number, Pixel>();

  constructor(root: HTMLElement, host: Host) {
    this.#host = host;
    const button = (text: string, title: string, key: string): HTMLElement => {
      // The keys do the same, so the buttons need not lengthen the way to the sliders.
      const node = html(
        'button',
        { type: 'button', title, 'aria-label': title, tabindex: -1 },
        text,
      );
      node.addEventListener('click', () => this.#press(key));
      return node;
    };
    this.buttons = html(
      'div',
      { class: 'tools', part: 'tools', hidden: true },
      button('+', 'Zoom in', '+'),
      button('−', 'Zoom out', '-'),
      button('⌂', 'Reset the view', '0'),
    );
    root.addEventListener('keydown', (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.#press(event.key))
        event.preventDefault();
    });
    root.addEventListener('dblclick', ({ target }) => target === root && this.#press('0'));
    root.addEventListener(
      'wheel',
      (event) => {
        // A page must scroll past a plot that nobody is using. A trackpad's pinch sets ctrlKey.
        if (!event.ctrlKey && !root.matches(':focus-within')) return;
        const distance = event.deltaY * (event.deltaMode === 0 ? 1 : 30);
        const factor = Math.exp(
          -Math.max(-0.4, Math.min(distance / (event.ctrlKey ? 100 : 400), 0.4)),
        );
        if (this.#steer((steering) => steering.zoom(factor, pixelIn(root, event))))
          event.preventDefault();
      },
      { passive: false },
    );
    root.addEventListener('pointerdown', (event) => {
      if (event.target !== root || event.button > 1) return;
      this.#pointers.set(event.pointerId, pixelIn(root, event));
      if (event.isTrusted) root.setPointerCapture(event.pointerId);
    });
    root.addEventListener('pointermove', (event) => this.#move(event, pixelIn(root, event)));
    for (const type of ['pointerup', 'pointercancel'] as const) {
      root.addEventListener(type, ({ pointerId }) => this.#pointers.delete(pointerId));
    }
  }

  /** Whether the pointer is steering, and so is not reading values. */
  get active(): boolean {
    return this.#pointers.size > (this.#host.drawn()?.steering?.free ? 0 : 1);
  }

  /** False if the drawing cannot be steered. */
  #steer(change: (steering: Steering, middle: Pixel) => void): boolean {
    const { steering, box } = this.#host.drawn() ?? {};
    if (!steering || !box) return false;
    change(steering, [box.left + box.width / 2, box.top + box.height / 2]);
    this.#host.redraw();
    return true;
  }

  #press(key: string): boolean {
    const drag = dragKeys[key.toLowerCase()];
    if (drag) return this.#steer((steering) => steering.drag(drag, key !== key.toLowerCase()));
    if (key === '0') return this.#steer(() => this.#host.reset());
    const factor = key === '-' ? 1 / zoomStep : zoomStep;
    return (
      ['+', '=', '-'].includes(key) &&
      this.#steer((steering, middle) => steering.zoom(factor, middle))
    );
  }

  #move({ pointerId, shiftKey, buttons }: PointerEvent, to: Pixel): void {
    const from = this.#pointers.get(pointerId);
    if (!from) return;
    this.#pointers.set(pointerId, to);
    if (!this.active) return;
    const [, other] = [...this.#pointers].find(([id]) => id !== pointerId) ?? [];
    const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
    this.#steer((steering) => {
      if (!other) return steering.drag([dx, dy], shiftKey || buttons === 4);
      const apart = ([x, y]: Pixel): number => Math.hypot(x - other[0], y - other[1]) + 1;
      steering.drag([dx / 2, dy / 2], true);
      steering.zoom(apart(to) / apart(from), [(to[0] + other[0]) / 2, (to[1] + other[1]) / 2]);
    });
  }
}
