import type { Cells } from 'ifc-surrogate';
import packed from 'solid.wasm';

import { startEngine, type Address, type Engine } from '../../wasm/src/engine.js';
import { cellDimensions, trianglesOf, type Patch } from '../plot/patch.js';

export type SolidEngine = Engine<'ifc_solid' | 'ifc_solid_faces' | 'ifc_solid_cut'>;

export const startSolidEngine = (): Promise<SolidEngine> => startEngine(packed);

/** What there is to see of a mesh. */
export interface Body {
  skin: Patch;
  /** A solid's inside, where the coordinate `axis` of its points is `place`. */
  cut?(points: ArrayLike<number>, axis: number, place: number): Patch;
}

/** Enough dots to look like a rod, over all of a frame's members. */
const dotsOnLines = 4000;

const forgotten = new FinalizationRegistry<() => void>((release) => release());

const doubles = (values: ArrayLike<number>): Float64Array =>
  values instanceof Float64Array ? values : Float64Array.from(values);

function solidBody(engine: SolidEngine, points: ArrayLike<number>, cells: Cells): Body {
  const solid: Address = engine.withMemory(({ copy }) => {
    const [types, ends, nodes] = [cells.types, cells.ends, cells.nodes].map(copy);
    const counts = [cells.types.length, nodes, cells.nodes.length];
    return engine.call(
      'ifc_solid',
      copy(doubles(points)),
      points.length / 3,
      types,
      ends,
      ...counts,
    );
  });
  forgotten.register(cells, engine.release.bind(engine, solid));
  const reply = engine.get('ifc_solid_faces', solid);
  const [types, nodes, ends, owners] = engine.arrays(
    reply,
    Uint32Array,
    Uint32Array,
    Uint32Array,
    Uint32Array,
  );
  const faces = trianglesOf({ types, nodes, ends });
  return {
    skin: { points: faces.points, cells: faces.cells.map((face) => owners[face]) },
    cut: (moved, axis, place) =>
      engine.withMemory(({ copy }) => {
        const section = engine.call('ifc_solid_cut', solid, copy(doubles(moved)), axis, place);
        const [from, to, shares, cut] = engine.arrays(
          section,
          Uint32Array,
          Uint32Array,
          Float64Array,
          Uint32Array,
        );
        return {
          points: from.slice(),
          toward: { points: to.slice(), shares: shares.slice() },
          cells: cut.slice(),
        };
      }),
  };
}

function dotsAlong({ types, nodes, ends }: Cells): Patch {
  const each = 2 * Math.ceil(dotsOnLines / types.length / 2) + 1;
  const [points, to, cells] = [0, 1, 2].map(() => new Uint32Array(each * types.length));
  const shares = new Float64Array(points.length);
  for (let dot = 0; dot < points.length; dot++) {
    const cell = (cells[dot] = Math.floor(dot / each));
    const [first, last, middle] = nodes.subarray(ends[cell - 1] ?? 0, ends[cell]);
    const path = middle === undefined ? [first, last] : [first, middle, last];
    const along = ((dot % each) / (each - 1)) * (path.length - 1);
    const piece = Math.min(Math.floor(along), path.length - 2);
    [points[dot], to[dot], shares[dot]] = [path[piece], path[piece + 1], along - piece];
  }
  return { points, toward: { points: to, shares }, cells, dots: true };
}

/** Nodes without cells are dots: any surface through them would be a guess. */
export function bodyOf(
  engine: SolidEngine,
  points: ArrayLike<number>,
  cells: Cells | undefined,
): Body {
  if (!cells)
    return { skin: { points: new Uint32Array(points.length / 3).map((_, i) => i), dots: true } };
  const dimensions = cellDimensions(cells);
  if (dimensions === 3) return solidBody(engine, points, cells);
  return { skin: dimensions === 2 ? trianglesOf(cells) : dotsAlong(cells) };
}
