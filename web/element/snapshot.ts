// Paints a figure as it stands on the page. An SVG image of it would need a looser policy.

type Context = CanvasRenderingContext2D;

const density = 2;
const margin = 16;
const lineHeight = 18;
/** What only serves to steer. */
const unpainted = '.tools, .help, .readout, .ring, .time, button';

const fontOf = (style: CSSStyleDeclaration): string =>
  `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;

function paintWords(context: Context, text: Text, style: CSSStyleDeclaration): void {
  Object.assign(context, { font: fontOf(style), fillStyle: style.color, textBaseline: 'middle' });
  const range = new Range();
  for (const word of text.data.matchAll(/\S+/g)) {
    range.setStart(text, word.index);
    range.setEnd(text, word.index + word[0].length);
    const box = range.getClientRects().item(0);
    if (box) context.fillText(word[0], box.x, box.y + box.height / 2 + 1);
  }
}

function paintShape(context: Context, shape: SVGGraphicsElement, style: CSSStyleDeclaration): void {
  context.transform(...matrixOf(shape));
  const numbers = (...names: string[]): number[] =>
    names.map((name) => Number(shape.getAttribute(name)));
  const [x, y, width, height] = numbers('x', 'y', 'width', 'height');
  Object.assign(context, {
    fillStyle: style.fill,
    strokeStyle: style.stroke,
    lineWidth: parseFloat(style.strokeWidth),
    lineJoin: 'round',
    lineCap: style.strokeLinecap,
    font: fontOf(style),
    textBaseline: 'alphabetic',
    textAlign: style.textAnchor.replace('middle', 'center'),
  });
  if (shape instanceof SVGTextElement) return context.fillText(shape.textContent ?? '', x, y);
  const line = `M${numbers('x1', 'y1')}L${numbers('x2', 'y2')}`;
  const path = new Path2D(shape instanceof SVGLineElement ? line : (shape.getAttribute('d') ?? ''));
  path.rect(x, y, width, height);
  context.setLineDash(style.strokeDasharray.match(/[\d.]+/g)?.map(Number) ?? []);
  context.globalAlpha = Number(style.fillOpacity);
  if (style.fill !== 'none') context.fill(path);
  context.globalAlpha = Number(style.strokeOpacity);
  if (style.stroke !== 'none') context.stroke(path);
}

function matrixOf(shape: SVGGraphicsElement): [number, number, number, number, number, number] {
  const { a, b, c, d, e, f } = shape.getScreenCTM() ?? new DOMMatrix();
  return [a, b, c, d, e, f];
}

function paintBox(context: Context, element: Element, style: CSSStyleDeclaration): void {
  const { x, y, width, height } = element.getBoundingClientRect();
  const path = new Path2D();
  const isMarker = element.matches('.summit, .pin');
  path.roundRect(x, y, width, height, isMarker ? width / 2 : parseFloat(style.borderRadius) || 0);
  context.fillStyle = style.backgroundColor;
  context.fill(path);
  if (isMarker) context.stroke(path);
  if (style.overflow === 'hidden') context.clip(path);
  context.imageSmoothingEnabled = style.imageRendering !== 'pixelated';
  if (element instanceof HTMLCanvasElement) context.drawImage(element, x, y, width, height);
}

function paint(context: Context, element: Element): void {
  const style = getComputedStyle(element);
  const isUnseen = style.display === 'none' || style.visibility === 'hidden' || !+style.opacity;
  if (isUnseen || element.matches(unpainted)) return;
  context.save();
  if (element instanceof SVGGeometryElement || element instanceof SVGTextElement) {
    paintShape(context, element, style);
    return context.restore();
  }
  if (element instanceof HTMLElement) paintBox(context, element, style);
  // A nested drawing cuts off what leaves its view box.
  if (element instanceof SVGSVGElement && element.ownerSVGElement) {
    const { x, y, width, height } = element.viewBox.baseVal;
    const outer = element.ownerSVGElement.getBoundingClientRect();
    context.beginPath();
    context.rect(outer.x + x, outer.y + y, width, height);
    context.clip();
  }
  for (const child of element.childNodes) {
    if (child instanceof Text) paintWords(context, child, style);
    else if (child instanceof Element) paint(context, child);
  }
  context.restore();
}

/** Joins phrases into lines no wider than `width`. */
function wrapped(context: Context, phrases: string[], width: number): string[] {
  return phrases.reduce<string[]>((lines, phrase) => {
    const longer = `${lines.at(-1)} · ${phrase}`;
    const fits = lines.length > 0 && context.measureText(longer).width <= width;
    return fits ? lines.with(-1, longer) : [...lines, phrase];
  }, []);
}

/** A PNG, with `phrases` above the figure, on a ground that suits the colour of its text. */
export async function snapshotOf(figure: Element, phrases: string[]): Promise<Blob> {
  const { x, y, width, height } = figure.getBoundingClientRect();
  const style = getComputedStyle(figure);
  const canvas = document.createElement('canvas');
  const context = canvas.getContext('2d') as Context;
  Object.assign(context, { font: fontOf(style), fillStyle: style.color });
  context.fillRect(0, 0, 1, 1);
  const [, green] = context.getImageData(0, 0, 1, 1).data;
  const lines = wrapped(context, phrases, width);
  const top = margin + lineHeight * (lines.length + 0.5);

  canvas.width = density * (width + 2 * margin);
  canvas.height = density * (height + top + margin);
  context.fillStyle = green > 128 ? '#171b24' : 'white';
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.scale(density, density);
  Object.assign(context, { font: fontOf(style), fillStyle: style.color, textBaseline: 'top' });
  lines.forEach((text, row) => context.fillText(text, margin, margin + row * lineHeight));
  context.translate(margin - x, top - y);
  paint(context, figure);
  return new Promise((resolve, reject) =>
    canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error('There is no picture')))),
  );
}
