import type { Box } from '../ui/axes.js';
import { clamp } from '../ui/numbers.js';
import type { Pixel, Steering } from '../plot/picture.js';
import type { Pose } from '../plot/pose.js';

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
  #middle: Pixel = [0, 0];
  #height = 1;

  constructor(readonly pose: Pose) {}

  drag([dx, dy]: Pixel, sideways: boolean): void {
    const { pan, turn } = this.pose;
    if (sideways) {
      this.pose.pan = [pan[0] + dx / this.#height, pan[1] + dy / this.#height];
      return;
    }
    const [lowest, highest] = [-1, 1].map((side) => (side * Math.PI) / 2 - home.elevation);
    this.pose.turn = [
      turn[0] - dx * radiansPerPixel,
      clamp(turn[1] + dy * radiansPerPixel, lowest, highest),
    ];
  }

  zoom(factor: number, about: Pixel): void {
    const { pose } = this;
    const before = pose.zoom;
    pose.zoom = clamp(before * factor, 0.5, mostZoom);
    const [x, y] = about.map((place, k) => {
      const offset = (place - this.#middle[k]) / this.#height;
      return offset + ((pose.pan[k] - offset) * pose.zoom) / before;
    });
    pose.pan = [x, y];
  }

  /** Fits a body that reaches `halves` each way, with a margin in pixels, and then zooms. */
  projection(box: Box, halves: Vector, margin: number): Projection {
    this.#middle = [box.left + box.width / 2, box.top + box.height / 2];
    this.#height = box.height;
    const { zoom, pan, turn } = this.pose;
    const own = directions({
      azimuth: home.azimuth + turn[0],
      elevation: home.elevation + turn[1],
    });
    const sides = [box.width, box.height];
    // Turning makes it no larger than at first, and smaller only where it would not fit.
    const fits = [directions(home), own].flatMap((rows) =>
      sides.map((side, k) => {
        const reach = rows[k].reduce((sum, part, axis) => sum + Math.abs(part) * halves[axis], 0);
        return Math.max(side / 2 - (k === 0 ? 1.5 : 1) * margin, side / 4) / reach;
      }),
    );
    const scale = zoom * Math.min(...fits);
    const [x, y, nearness] = own.map((direction, k) => [
      ...direction.map((part) => scale * part),
      k < 2 ? sides[k] / 2 + pan[k] * box.height : 0,
    ]);
    return [x, y, nearness];
  }
}
