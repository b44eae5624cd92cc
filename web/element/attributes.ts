import type { Colormap } from '../plot/colour.js';
import type { Scale } from '../plot/picture.js';
import { BaseElement } from './base.js';
import { label, usualPlaySeconds } from './parse.js';
import type { Choices } from './settings.js';

const text = (value: string | null): string | undefined => value ?? undefined;
const number = (value: string | null): number | undefined =>
  value === null ? undefined : label(value);
const seconds = (value: string | null): number | undefined =>
  value === '' ? usualPlaySeconds : number(value);
const flag = (value: string | null): boolean => value !== null;

const parsers = {
  src: text,
  alt: text,
  placeholder: text,
  hideControls: flag,
  shape: text,
  channel: text,
  view: text,
  slice: number,
  sliceAxis: number,
  cut: number,
  time: number,
  play: seconds,
  probe: text,
  quantities: text,
  deform: text,
  deformScale: number,
  compare: text,
  camera: text,
  colormap: text,
  min: number,
  max: number,
  scale: text,
  axisScale: text,
  axes: text,
  extent: text,
  origin: text,
  transpose: flag,
};

/** The properties of `<ifc-field>` that mirror an attribute. */
export class FieldAttributes extends BaseElement {
  /** The model file's URL. */
  declare src: string | undefined;
  /** Describes the plot to a screen reader. */
  declare alt: string | undefined;
  /** Shown while there is no model. */
  declare placeholder: string | undefined;
  declare hideControls: boolean;
  /** The grid to predict on, such as "128x128". */
  declare shape: string | undefined;
  /** A channel's name or index. */
  declare channel: string | undefined;
  declare view: 'mean' | 'std' | undefined;
  /** With three axes: where to cut, from 0 to 1, and across which. */
  declare slice: number | undefined;
  declare sliceAxis: number | undefined;
  /** That place as a coordinate. */
  declare cut: number | undefined;
  /** Of a series: the instant on show, by default the last. */
  declare time: number | undefined;
  /** Plays a series in a loop of so many seconds; 0 is paused. */
  declare play: number | undefined;
  /** The place whose history is drawn, such as "1, 0.25", or "none". */
  declare probe: string | undefined;
  /** Numbers to show with the plot, such as "max(T); mean(T, x=0..2)". */
  declare quantities: string | undefined;
  /** The vector that moves the drawn mesh, and how many times over. */
  declare deform: string | undefined;
  declare deformScale: number | undefined;
  /** How to show this design with the `reference`. */
  declare compare: 'none' | 'side' | 'difference' | undefined;
  /** The zoom, two shifts and two angles of the view. */
  declare camera: string | undefined;
  declare colormap: Colormap | undefined;
  /** The ends of the colour bar. */
  declare min: number | undefined;
  declare max: number | undefined;
  /** Of the values, and of a line's axis. By default, as the model has learned them. */
  declare scale: Scale | undefined;
  declare axisScale: Scale | undefined;
  /** The axes' names, such as "time, space". */
  declare axes: string | undefined;
  /** What each axis spans, such as "0 3, -1 1". */
  declare extent: string | undefined;
  declare origin: 'bottom' | 'top' | undefined;
  declare transpose: boolean;

  /** What a person has set with the controls. It overrides an attribute until that is next set. */
  protected chosen: Choices = {};

  protected readonly read = (name: string): string | null =>
    this.chosen[name as keyof Choices] ?? this.getAttribute(name);

  protected write(name: string, value: unknown): void {
    if (value === undefined || value === null || value === false) {
      // Removing an absent attribute calls no callback, yet it must undo the person's choice.
      if (name in this.chosen) this.setAttribute(name, '');
      this.removeAttribute(name);
    } else {
      this.setAttribute(name, value === true ? '' : String(value));
    }
  }

  static {
    for (const [property, parse] of Object.entries(parsers)) {
      const name = property.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
      Object.defineProperty(this.prototype, property, {
        get(this: FieldAttributes) {
          return parse(this.read(name));
        },
        set(this: FieldAttributes, value: unknown) {
          // React passes transpose="" to the property.
          this.write(name, parse === flag ? Boolean(value) || value === '' : value);
        },
      });
    }
  }
}
