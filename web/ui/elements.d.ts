import type { IfcFieldElement, IfcPlotElement } from 'ifc-surrogate/element';
import type { HTMLAttributes } from 'preact';

type Own<E extends HTMLElement> = HTMLAttributes<E> & {
  [Key in Exclude<keyof E, keyof HTMLElement | 'inputs'>]?: E[Key] | undefined;
} & { alt?: string; inputs?: number[] };

declare module 'preact' {
  namespace JSX {
    interface IntrinsicElements {
      'ifc-field': Own<IfcFieldElement>;
      'ifc-plot': Own<IfcPlotElement>;
    }
  }
}
