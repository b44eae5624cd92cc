export const shades = 256;

export interface Colours {
  /** From the lowest value's to the highest's, as the bytes of a pixel; then a transparent one. */
  palette: Uint32Array;
  low: number;
  shadesPerUnit: number;
}

/** A place in the palette. NaN gets the one after the last colour. */
export function shadeOf(amount: number): number {
  if (amount >= 0) return amount < shades ? amount | 0 : shades - 1;
  return amount < 0 ? 0 : shades;
}

const images = new WeakMap<HTMLCanvasElement, ImageData>();

export function resize(canvas: HTMLCanvasElement, width: number, height: number): void {
  if (canvas.width !== width) canvas.width = width;
  if (canvas.height !== height) canvas.height = height;
}

/** `fill` must set every pixel, in rows from the top. */
export function paint(
  canvas: HTMLCanvasElement,
  width: number,
  height: number,
  fill: (pixels: Uint32Array) => void,
): void {
  let image = images.get(canvas);
  if (image?.width !== width || image.height !== height) {
    images.set(canvas, (image = new ImageData(width, height)));
  }
  fill(new Uint32Array(image.data.buffer));
  resize(canvas, width, height);
  canvas.getContext('2d')?.putImageData(image, 0, 0);
}

/** For each pixel, the first vertex of the triangle on it, or -1, and the weights of the others. */
export class Coverage {
  readonly vertex: Int32Array;
  readonly second: Float32Array;
  readonly third: Float32Array;

  constructor(
    readonly width: number,
    readonly height: number,
  ) {
    this.vertex = new Int32Array(width * height).fill(-1);
    this.second = new Float32Array(width * height);
    this.third = new Float32Array(width * height);
  }

  set(pixel: number, vertex: number, second: number, third: number): void {
    this.vertex[pixel] = vertex;
    this.second[pixel] = second;
    this.third[pixel] = third;
  }

  nearestVertex(pixel: number): number {
    const weights = [
      1 - this.second[pixel] - this.third[pixel],
      this.second[pixel],
      this.third[pixel],
    ];
    return this.vertex[pixel] + weights.indexOf(Math.max(...weights));
  }

  /**
   * Adds triangles, given by the x, y and z of their vertices, with pixel centres at whole numbers.
   * `accepts` may turn a pixel down.
   */
  add(screen: Float32Array, accepts?: (...at: Parameters<Coverage['set']>) => boolean): void {
    const { width, height } = this;
    const slack = -1e-6;
    for (let at = 0; at < screen.length; at += 9) {
      const [ax, ay] = [screen[at], screen[at + 1]];
      const [bx, by] = [screen[at + 3] - ax, screen[at + 4] - ay];
      const [cx, cy] = [screen[at + 6] - ax, screen[at + 7] - ay];
      const left = Math.max(0, Math.ceil(ax + Math.min(0, bx, cx)));
      const right = Math.min(width - 1, ax + Math.max(0, bx, cx));
      const bottom = Math.min(height - 1, ay + Math.max(0, by, cy));
      const area = bx * cy - by * cx;
      for (let y = Math.max(0, Math.ceil(ay + Math.min(0, by, cy))); y <= bottom; y++) {
        for (let x = left; x <= right; x++) {
          const second = ((x - ax) * cy - (y - ay) * cx) / area;
          const third = (bx * (y - ay) - by * (x - ax)) / area;
          if (!(second >= slack && third >= slack && 1 - second - third >= slack)) continue;
          const pixel = y * width + x;
          if (!accepts || accepts(pixel, at / 3, second, third))
            this.set(pixel, at / 3, second, third);
        }
      }
    }
  }
}
