import { FieldPlot } from '../plot/field-plot.js';
import type { Picture } from '../plot/picture.js';
import { poseText, readPose, restPose } from '../plot/pose.js';
import { plotStyles } from '../plot/styles.js';
import { adoptStyles, html } from '../ui/dom.js';
import { drawingStyles, themeStyles } from '../ui/styles.js';
import { adoptEarlyProperties, BaseElement } from './base.js';

/** `<ifc-plot>` draws values that the page supplies, such as a real run or a derived quantity. */
export class IfcPlotElement extends BaseElement {
  static readonly observedAttributes = ['alt'];

  readonly #plot = new FieldPlot({
    onProbe: (detail) => this.dispatchEvent(new CustomEvent('probe', { detail })),
    onSteer: (done) => done && this.dispatchEvent(new Event('change', { bubbles: true })),
  });
  #picture: Picture | undefined;

  constructor() {
    super();
    const root = this.attachShadow({ mode: 'open' });
    adoptStyles(root, themeStyles, drawingStyles, plotStyles);
    root.append(html('div', { class: 'figure' }, this.#plot.root, this.#plot.caption));
  }

  get picture(): Picture | undefined {
    return this.#picture;
  }

  set picture(picture: Picture | undefined) {
    this.#plot.show(picture || undefined);
    this.#picture = picture || undefined;
  }

  /** The view, as `<ifc-field>` has it. */
  get camera(): string {
    return poseText(this.#plot.pose);
  }

  set camera(text: string | undefined) {
    Object.assign(this.#plot.pose, text ? readPose(text) : restPose);
    this.#plot.drawSoon();
  }

  connectedCallback(): void {
    adoptEarlyProperties(this);
    this.#plot.connect();
  }

  disconnectedCallback(): void {
    this.#plot.disconnect();
  }

  attributeChangedCallback(): void {
    this.#plot.describe(this.getAttribute('alt') ?? '');
  }
}
