import type { Box } from '../ui/axes.js';
import { clamp } from '../ui/numbers.js';
import type { Pixel, Steering } from '../plot/picture.js';

export type Vector = readonly [number, number, number];

/** Takes a point to its pixel in the box and its nearness: each is a row times (x, y, z, 1). */
export type Projection = readonly [x: number[], y: number[], nearness: number[]];

const radiansPerPixel = 0.009;
const mostZoom = 200;
const home = { azimuth: -1.05, elevation: 0.62 };

export function project(projection: Projection, x: number, y: number, z: number): Vector {
  const [a, b, c] = projection.map((row) => row[0] * x + row[1] * y + row[2] * z + row[3]);
  return [a, b, c];
}

/** The directions to the right, down and toward the viewer, with z upright. */
function directions({ azimuth, elevation }: typeof home): Vector[] {
  const [cos, sin] = [Math.cos(azimuth), Math.sin(azimuth)];
  const [level, rise] = [Math.cos(elevation), Math.sin(elevation)];
  return [
    [-sin, cos, 0],
    [rise * cos, rise * sin, -level],
    [level * cos, level * sin, rise],
  ];
}

/** For each axis, 1 if the first view looks at its high end, and otherwise -1. */
export const nearSides = directions(home)[2].map(Math.sign);

/** Looks at the origin from any side, without perspective, so that lengths can be compared. */
export class Camera implements Steering {
  readonly free = true;
  #angles = home;
  #zoom = 1;
  #pan: Pixel = [0, 0];
  #middle: Pixel = [0, 0];

  drag([dx, dy]: Pixel, sideways: boolean): void {
    if (sideways) {
      this.#pan = [this.#pan[0] + dx, this.#pan[1] + dy];
      return;
    }
    this.#angles = {
      azimuth: this.#angles.azimuth - dx * radiansPerPixel,
      elevation: clamp(this.#angles.elevation + dy * radiansPerPixel, -Math.PI / 2, Math.PI / 2),
    };
  }

  zoom(factor: number, about: Pixel): void {
    const before = this.#zoom;
    this.#zoom = clamp(before * factor, 0.5, mostZoom);
    const [x, y] = about.map((place, k) => {
      const offset = place - this.#middle[k];
      return offset + ((this.#pan[k] - offset) * this.#zoom) / before;
    });
    this.#pan = [x, y];
  }

  reset(): void {
    [this.#angles, this.#zoom, this.#pan] = [home, 1, [0, 0]];
  }

  /** The first view fits a body that reaches `halves` each way, with a margin in pixels. */
  projection(box: Box, halves: Vector, margin: number): Projection {
    this.#middle = [box.left + box.width / 2, box.top + box.height / 2];
    const sides = [box.width, box.height];
    const fits = sides.map((side, k) => {
      const reach = directions(home)[k].reduce(
        (sum, part, axis) => sum + Math.abs(part) * halves[axis],
        0,
      );
      return Math.max(side / 2 - (k === 0 ? 1.5 : 1) * margin, side / 4) / reach;
    });
    const scale = this.#zoom * Math.min(...fits);
    const [x, y, nearness] = directions(this.#angles).map((direction, k) => [
      ...direction.map((part) => scale * part),
      k < 2 ? sides[k] / 2 + this.#pan[k] : 0,
    ]);
    return [x, y, nearness];
  }
}
