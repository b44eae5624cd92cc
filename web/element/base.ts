/** A server has no HTMLElement, and must be able to import this package all the same. */
export const BaseElement = (globalThis.HTMLElement ?? Object) as typeof HTMLElement;

/** Passes properties that were set before the element was defined through their setters. */
export function adoptEarlyProperties(element: HTMLElement): void {
  for (const [name, value] of Object.entries(element)) {
    if (!(name in Object.getPrototypeOf(element))) continue;
    Reflect.deleteProperty(element, name);
    Reflect.set(element, name, value);
  }
}
