import { IfcFieldElement } from './field-element.js';
import { IfcPlotElement } from './plot-element.js';

export { IfcFieldElement, IfcPlotElement };
export type { IfcFieldEventMap } from './field-element.js';
export type { Choices, FileKind, Marker } from './settings.js';
export type { Colormap } from '../plot/colour.js';
export type { Mark, Picture, Probe } from '../plot/picture.js';

declare global {
  interface HTMLElementTagNameMap {
    'ifc-field': IfcFieldElement;
    'ifc-plot': IfcPlotElement;
  }
}

// A server has no registry, and a page may hold two copies of this package.
if (typeof customElements !== 'undefined' && !customElements.get('ifc-field')) {
  customElements.define('ifc-field', IfcFieldElement);
  customElements.define('ifc-plot', IfcPlotElement);
}
