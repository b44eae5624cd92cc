// Finds what lies nearest on each pixel without WebGL: to probe, and to paint where that is absent.
import { shadeOf, Coverage, paint, shades } from '../plot/pixels.js';
import { ambient, lamp, type Layer, type Scene } from './scene.js';

interface Trace {
  coverage: Coverage;
  /** For each pixel, the place of its layer. */
  owner: Uint8Array;
  nearest: Float32Array;
  /** Each layer's vertices, with pixel centres at whole numbers. */
  screens: Float32Array[];
}

/** `rows` times (x, y, z, 1), for each vertex. */
function transformed(vertices: Float32Array, rows: readonly number[][]): Float32Array {
  const result = new Float32Array((vertices.length / 3) * rows.length);
  rows.forEach(([x, y, z, offset], k) => {
    for (let at = 0, to = k; at < vertices.length; at += 3, to += rows.length) {
      result[to] = x * vertices[at] + y * vertices[at + 1] + z * vertices[at + 2] + offset;
    }
  });
  return result;
}

/** Between a triangle's entries in an array with `width` of them for each vertex. */
function blend(
  array: Float32Array,
  at: number,
  width: number,
  second: number,
  third: number,
): number {
  return (
    array[at] +
    second * (array[at + width] - array[at]) +
    third * (array[at + 2 * width] - array[at])
  );
}

/** Traces the pixels of a rectangle whose corner is (left, top). A dot's weights are its slopes. */
function trace(scene: Scene, left: number, top: number, width: number, height: number): Trace {
  const coverage = new Coverage(width, height);
  const owner = new Uint8Array(width * height);
  const nearest = new Float32Array(width * height).fill(-Infinity);
  const shifts = [left + 0.5, top + 0.5, 0];
  const rows = scene.projection.map((row, k) => row.with(3, row[3] - shifts[k]));
  const screens = scene.layers.map(({ patch, rest, moved, plane }, layer) => {
    const [screen, heights] = [transformed(moved, rows), transformed(rest, [plane])];
    const takes = (pixel: number, nearness: number, above: number): boolean => {
      if (above > 0 || nearness <= nearest[pixel]) return false;
      nearest[pixel] = nearness;
      owner[pixel] = layer;
      return true;
    };
    if (!patch.dots) {
      coverage.add(screen, (pixel, vertex, second, third) =>
        takes(
          pixel,
          blend(screen, 3 * vertex + 2, 3, second, third),
          blend(heights, vertex, 1, second, third),
        ),
      );
      return screen;
    }
    const radius = scene.dotRadius;
    heights.forEach((above, vertex) => {
      const [dotX, dotY, nearness] = [
        screen[3 * vertex],
        screen[3 * vertex + 1],
        screen[3 * vertex + 2],
      ];
      for (
        let y = Math.max(0, Math.ceil(dotY - radius));
        y <= Math.min(height - 1, dotY + radius);
        y++
      ) {
        for (
          let x = Math.max(0, Math.ceil(dotX - radius));
          x <= Math.min(width - 1, dotX + radius);
          x++
        ) {
          const [dx, dy, pixel] = [(x - dotX) / radius, (y - dotY) / radius, y * width + x];
          if (dx * dx + dy * dy <= 1 && takes(pixel, nearness, above))
            coverage.set(pixel, vertex, dx, dy);
        }
      }
    });
    return screen;
  });
  return { coverage, owner, nearest, screens };
}

/** The vertices of the triangles, or the dots, whose bounds hold a pixel. */
function near({ patch, moved }: Layer, scene: Scene, x: number, y: number): number[] {
  const [corners, slack] = patch.dots ? [1, scene.dotRadius] : [3, 0.01];
  const [[a, b, c, d], down] = scene.projection;
  const straddles = (first: number, p: number, q: number, r: number, place: number): boolean => {
    let sides = 0;
    for (let at = 3 * first; at < 3 * (first + corners); at += 3) {
      const beyond = p * moved[at] + q * moved[at + 1] + r * moved[at + 2] - place;
      sides |= +(beyond <= slack) | (+(beyond >= -slack) << 1);
    }
    return sides === 3;
  };
  const found = [];
  for (let first = 0; 3 * first < moved.length; first += corners) {
    if (!straddles(first, a, b, c, x - d)) continue;
    if (!straddles(first, down[0], down[1], down[2], y - down[3])) continue;
    for (let corner = 0; corner < corners; corner++) found.push(first + corner);
  }
  return found;
}

/** The vertex that is nearest to what a pixel shows. */
export function pick(
  scene: Scene,
  x: number,
  y: number,
): { layer: Layer; vertex: number; nearness: number } | undefined {
  const vertices = scene.layers.map((layer) => near(layer, scene, x, y));
  const layers = scene.layers.map((layer, k) => {
    const [rest, moved] = [layer.rest, layer.moved].map((all) =>
      Float32Array.from(
        vertices[k].flatMap((vertex) => [...all.subarray(3 * vertex, 3 * vertex + 3)]),
      ),
    );
    return { ...layer, rest, moved };
  });
  const { coverage, owner, nearest } = trace({ ...scene, layers }, x - 0.5, y - 0.5, 1, 1);
  if (coverage.vertex[0] < 0) return undefined;
  const layer = scene.layers[owner[0]];
  const own = layer.patch.dots ? coverage.vertex[0] : coverage.nearestVertex(0);
  return { layer, vertex: vertices[owner[0]][own], nearness: nearest[0] };
}

function faceNormal(screen: Float32Array, vertex: number): number[] {
  const side = (corner: number, k: number): number =>
    screen[3 * (vertex + corner) + k] - screen[3 * vertex + k];
  const normal = [1, 2, 0].map(
    (k) => side(1, k) * side(2, (k + 1) % 3) - side(2, k) * side(1, (k + 1) % 3),
  );
  const length = Math.hypot(...normal) * Math.sign(normal[2]);
  return normal.map((part) => part / length);
}

export function paintByTracing(canvas: HTMLCanvasElement, scene: Scene): void {
  const { width, height, layers, palette } = scene;
  const { coverage, owner, screens } = trace(scene, 0, 0, width, height);
  paint(canvas, width, height, (pixels) => {
    const bytes = new Uint8Array(pixels.fill(0).buffer);
    let normal: number[] = [];
    coverage.vertex.forEach((vertex, pixel) => {
      if (vertex < 0) return;
      const { patch, shades: tones } = layers[owner[pixel]];
      const [second, third] = [coverage.second[pixel], coverage.third[pixel]];
      if (patch.dots)
        normal = [second, third, Math.sqrt(Math.max(0, 1 - second ** 2 - third ** 2))];
      else if (vertex !== coverage.vertex[pixel - 1] || owner[pixel] !== owner[pixel - 1])
        normal = faceNormal(screens[owner[pixel]], vertex);
      const lit = Math.max(0, normal[0] * lamp[0] + normal[1] * lamp[1] + normal[2] * lamp[2]);
      const tone = patch.dots ? tones[vertex] : blend(tones, vertex, 1, second, third);
      pixels[pixel] = palette[shadeOf(shades * tone)];
      for (let k = 0; k < 3; k++)
        bytes[4 * pixel + k] *= Math.min(1, ambient + (1 - ambient) * lit);
    });
  });
}
