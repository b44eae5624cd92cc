// Nodes are built, never parsed from markup, so that users' text stays text under any policy.

export type Child = Node | string | false | undefined;
type Attributes = Record<string, string | number | boolean | undefined>;

function build<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === false) continue;
    element.setAttribute(name, value === true ? '' : String(value));
  }
  fill(element, ...children);
  return element;
}

/** Replaces an element's children, leaving out the false and undefined ones. */
export function fill(parent: ParentNode, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

function match(old: ChildNode, wanted: Node): void {
  if (old.isEqualNode(wanted)) return;
  if (old.nodeName !== wanted.nodeName) return old.replaceWith(wanted.cloneNode(true));
  if (!(old instanceof Element && wanted instanceof Element))
    return void (old.nodeValue = wanted.nodeValue);
  for (const name of new Set([old, wanted].flatMap((node) => node.getAttributeNames()))) {
    const value = wanted.getAttribute(name);
    if (value === null) old.removeAttribute(name);
    else if (value !== old.getAttribute(name)) old.setAttribute(name, value);
  }
  refill(old, ...wanted.childNodes);
}

/** Gives an element copies of these children, by changing its own, which spares their styling. */
export function refill(parent: Element, ...children: (Node | false)[]): void {
  let old = parent.firstChild;
  for (const child of children) {
    if (!child) continue;
    const next = old?.nextSibling ?? null;
    if (old) match(old, child);
    else parent.append(child.cloneNode(true));
    old = next;
  }
  while (old?.nextSibling) old.nextSibling.remove();
  old?.remove();
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return build(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return build(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** Writes only a change, since screen readers announce every write to a live region. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

const sheets = new Map<string, CSSStyleSheet>();

/** Constructed style sheets need no `style-src` exception, unlike style elements. */
export function adoptStyles(root: DocumentOrShadowRoot, ...styles: string[]): void {
  for (const text of styles) {
    let sheet = sheets.get(text);
    if (!sheet) {
      sheet = new CSSStyleSheet();
      sheet.replaceSync(text);
      sheets.set(text, sheet);
    }
    root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
