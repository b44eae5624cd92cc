// The entry of dist/solid.js.
import { place, type Key } from '../plot/colour-frame.js';
import { boundsOf, cutOf, longestSide, positionOf, reachOf } from '../plot/geometry.js';
import { lastFor, lastOf, remembered } from '../plot/memo.js';
import { atVertex, valueAt, type Patch } from '../plot/patch.js';
import { dimensionsOf, stdOf, type Drawn, type Picture, type Pixel } from '../plot/picture.js';
import { shades } from '../plot/pixels.js';
import type { Pose } from '../plot/pose.js';
import { refill } from '../ui/dom.js';
import { clamp, type Range } from '../ui/numbers.js';
import { bodyOf, startSolidEngine, type Body, type SolidEngine } from './body.js';
import { Camera, nearSides, project, type Projection, type Vector } from './camera.js';
import { paintWithGl } from './gl-painter.js';
import { rulers } from './rulers.js';
import type { Layer, Scene } from './scene.js';
import { paintByTracing, pick } from './tracing.js';

type Points = ArrayLike<number>;

const uncut = [0, 0, 0, -1];
/** The pixels around the body that its rulers need. */
const rulerRoom = 26;
/** In fewer pixels, marks and rulers would run into each other. */
const widthForBoth = 420;
/** What lies more pixels than this in front of a node hides it. */
const coveringDepth = 3;

/** Adds a z of 0 to the points of a plane. */
const inSpace = remembered((points: Points, dimensions: number): Points => {
  if (dimensions === 3) return points;
  return new Float64Array(1.5 * points.length).map((_, i) =>
    i % 3 < 2 ? points[i - Math.floor(i / 3)] : 0,
  );
});

function gather(
  into: Float32Array,
  at: Uint32Array,
  values: Points,
  low: number,
  gain: number,
): void {
  for (let i = 0; i < into.length; i++) into[i] = (values[at[i]] - low) * gain;
}

/** Gathers a patch's vertices, and keeps those that have not changed since the last drawing. */
class LayerMaker {
  readonly #rest = lastOf((patch: Patch, points: Points, size: number, ...middle: number[]) => {
    const result = new Float32Array(3 * patch.points.length);
    for (let k = 0; k < 3; k++) {
      for (let i = 0; i < patch.points.length; i++)
        result[3 * i + k] = (atVertex(patch, i, points, 3, k) - middle[k]) / size;
    }
    return result;
  });
  readonly #moved = lastOf((patch: Patch, rest: Float32Array, moves: Points, size: number) => {
    const result = rest.slice();
    for (let k = 0; k < 3; k++) {
      for (let i = 0; i < patch.points.length; i++)
        result[3 * i + k] += atVertex(patch, i, moves, 3, k) / size;
    }
    return result;
  });
  readonly #shades = lastOf((patch: Patch) => new Float32Array(patch.points.length));

  make(
    patch: Patch,
    plane: number[],
    { points, moves, size, middle }: Placing,
    picture: Picture,
    key: Key,
  ): Layer {
    const rest = this.#rest(patch, points, size, ...middle);
    const tones = this.#shades(patch);
    const { low, shadesPerUnit } = key.colours;
    const [{ values }, ofCells, gain] = [picture, !!picture.corners, shadesPerUnit / shades];
    if (ofCells || patch.toward) {
      for (let i = 0; i < tones.length; i++)
        tones[i] = (valueAt(patch, i, values, ofCells) - low) * gain;
    } else {
      gather(tones, patch.points, values, low, gain);
    }
    return {
      patch,
      plane,
      rest,
      moved: moves ? this.#moved(patch, rest, moves, size) : rest,
      shades: tones,
    };
  }
}

interface Placing {
  points: Points;
  moves: Points | undefined;
  bounds: Range[];
  size: number;
  middle: number[];
}

function placingOf(picture: Picture): Placing {
  const { coords = [], corners, displacement } = picture;
  const dimensions = dimensionsOf(picture);
  const bounds = [0, 1, 2].map((axis): Range => boundsOf(picture)[axis] ?? [0, 0]);
  return {
    points: inSpace(corners ?? coords, dimensions),
    moves: displacement && inSpace(displacement, dimensions),
    bounds,
    size: longestSide(bounds) || 1,
    middle: bounds.map(([low, high]) => (low + high) / 2),
  };
}

/** A solid, a shell, a frame or a cloud of nodes, lit, with a cut. It turns, pans and zooms. */
export class SolidView {
  readonly #camera: Camera;
  readonly #rulers = lastFor<SVGElement>();
  readonly #makers = [new LayerMaker(), new LayerMaker()];
  readonly #cap = lastOf((body: Body, points: Points, axis: number, place: number) =>
    body.cut?.(points, axis, place),
  );
  readonly #bodyOf: (mesh: object, points: Points, picture: Picture) => Body;

  constructor(engine: SolidEngine, pose: Pose) {
    this.#camera = new Camera(pose);
    this.#bodyOf = remembered((_: object, points: Points, { cells }: Picture) =>
      bodyOf(engine, points, cells),
    );
  }

  draw(drawing: SVGSVGElement, canvas: HTMLCanvasElement, key: Key, picture: Picture): Drawn {
    const placing = placingOf(picture);
    const { points, moves, bounds, size, middle } = placing;
    const box = { ...key.space, height: key.space.height - (key.compact ? 0 : 7) };
    const [x, y, z = 1e-3] = reachOf(picture).map(
      ([low, high], k) => Math.max(high - middle[k], middle[k] - low) / size + 1e-3,
    );
    const hasRulers = !key.compact && !(picture.marks && box.width < widthForBoth);
    const projection = this.#camera.projection(box, [x, y, z], hasRulers ? rulerRoom : 8);
    const density = Math.min(devicePixelRatio, 2);
    const layers = this.#layers(placing, picture, key);
    const spacing = Math.hypot(...projection[2]) / Math.cbrt(layers[0].shades.length);
    const scene: Scene = {
      width: Math.ceil(box.width * density),
      height: Math.ceil(box.height * density),
      layers,
      projection: projection.map((row) =>
        row.map((part) => density * part),
      ) as unknown as Projection,
      palette: key.colours.palette,
      dotRadius: density * (picture.cells ? 2 : clamp(0.3 * spacing, 1.5, 9)),
    };
    if (!paintWithGl(canvas, scene)) paintByTracing(canvas, scene);
    place(canvas, { ...box, left: 0, top: 0 });
    canvas.classList.remove('cells');

    const projected = (position: readonly number[]): Vector => {
      const [a, b, c] = middle.map((centre, k) => ((position[k] ?? 0) - centre) / size);
      return project(projection, a, b, c);
    };
    const pixelOf = (position: readonly number[]): Pixel => {
      const [across, down] = projected(position);
      return [box.left + across, box.top + down];
    };
    const titles = [0, 1, 2].map((axis) => picture.axes?.[axis] ?? 'xyz'[axis]);
    const ruled = (): SVGElement => rulers(bounds, titles, pixelOf, box);
    refill(
      drawing,
      hasRulers && this.#rulers([bounds, titles, projection, box], ruled),
      ...key.placeAround(box),
    );

    const axes = [0, 1, 2].slice(0, dimensionsOf(picture));
    return {
      box,
      axes,
      step: [0.02, 0.02],
      steering: this.#camera,
      pixelOf,
      locate(node) {
        const [position, cut] = [positionOf(picture, node), cutOf(picture)];
        if (cut && nearSides[cut.axis] * (position[cut.axis] - cut.place) > 0) return undefined;
        const moved = position.map((place, k) => place + (moves?.[3 * node + k] ?? 0));
        const [across, down, nearness] = projected(moved).map((part) => density * part);
        const hit = pick(scene, across, down);
        // A cell's value is drawn on its faces, in front of its centre.
        const isOwn =
          picture.corners && hit?.layer.patch.cells?.[Math.floor(hit.vertex / 3)] === node;
        const isCovered = hit && !isOwn && hit.nearness > nearness + density * coveringDepth;
        return isCovered ? undefined : pixelOf(moved);
      },
      probe(u, v) {
        const hit = pick(scene, u * scene.width, v * scene.height);
        if (!hit) return undefined;
        const { vertex, layer } = hit;
        const read = (field: Points): number =>
          valueAt(layer.patch, vertex, field, !!picture.corners);
        const std = stdOf(picture);
        const found = { value: read(picture.values), std: std && read(std) };
        if (picture.corners) {
          const cell = layer.patch.cells?.[layer.patch.dots ? vertex : Math.floor(vertex / 3)] ?? 0;
          const probe = { position: positionOf(picture, cell), ...found };
          return { probe, x: box.left + u * box.width, y: box.top + v * box.height };
        }
        const position = axes.map((k) => atVertex(layer.patch, vertex, points, 3, k));
        const [atX, atY] = pixelOf(
          position.map(
            (place, k) => place + (moves ? atVertex(layer.patch, vertex, moves, 3, k) : 0),
          ),
        );
        return { probe: { position, ...found }, x: atX, y: atY };
      },
    };
  }

  /** The skin, less the side of any cut that faces the first view; and that cut's face. */
  #layers(placing: Placing, picture: Picture, key: Key): Layer[] {
    const { points, size, middle } = placing;
    const body = this.#bodyOf(picture.cells ?? points, points, picture);
    const cut = cutOf(picture);
    if (!cut) return [this.#makers[0].make(body.skin, uncut, placing, picture, key)];
    const side = nearSides[cut.axis];
    // The margin keeps a face that lies in the plane from flickering.
    const offset = (-side * (cut.place - middle[cut.axis])) / size - 1e-6;
    const plane = [0, 0, 0, offset].with(cut.axis, side);
    const cap = this.#cap(body, points, cut.axis, cut.place);
    return [
      this.#makers[0].make(body.skin, plane, placing, picture, key),
      ...(cap ? [this.#makers[1].make(cap, uncut, placing, picture, key)] : []),
    ];
  }
}

let starting: Promise<SolidEngine> | undefined;

export async function startSolidView(pose: Pose): Promise<SolidView> {
  return new SolidView(await (starting ??= startSolidEngine()), pose);
}
