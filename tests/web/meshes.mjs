// Made-up studies on meshes with cells. The field is a + b times the last coordinate.
import { range, study } from './support.mjs';

function meshStudy(coords, cells, { field, ...rest } = {}) {
  const linear = ([a, b], mesh) => coords.map((node) => a + b * node.at(-1) + 1 / mesh);
  return study(field ?? linear, { ...rest, level: { coords, cells, ...rest.level } });
}

/** The unit cubes at `corners`, which share their nodes. */
export function bricks(corners) {
  const numbers = new Map();
  const numberOf = (node) => {
    if (!numbers.has(node.join())) numbers.set(node.join(), numbers.size);
    return numbers.get(node.join());
  };
  const cells = corners.map(([x, y, z]) =>
    range(8).map((k) => numberOf([x + (((k + 1) >> 1) & 1), y + ((k >> 1) & 1), z + (k >> 2)])),
  );
  return { coords: [...numbers.keys()].map((key) => key.split(',').map(Number)), cells };
}

const block = range(4 * 4 * 4).map((i) => [i % 4, (i >> 2) % 4, i >> 4]);
export const cube = bricks(block);
const bracket = bricks(block.filter(([x, , z]) => x === 0 || z === 0));

const ring = range(24);
const tube = {
  coords: range(5).flatMap((z) =>
    ring.map((i) => [Math.cos((i * Math.PI) / 12), Math.sin((i * Math.PI) / 12), z / 2]),
  ),
  cells: {
    types: new Uint32Array(96).fill(9),
    ends: Uint32Array.from(range(96), (cell) => 4 * cell + 4),
    nodes: Uint32Array.from(
      range(4).flatMap((z) =>
        ring.flatMap((i) => [i, (i + 1) % 24, 24 + ((i + 1) % 24), 24 + i].map((k) => 24 * z + k)),
      ),
    ),
  },
};

/** 4 by 1, with a notch of one cell that no guess from the nodes would find. */
const duct = {
  coords: range(17 * 5).map((i) => [(i % 17) / 4, Math.floor(i / 17) / 4]),
  cells: range(16 * 4)
    .filter((cell) => cell !== 24)
    .map((cell) => [0, 1, 18, 17].map((k) => cell + (cell >> 4) + k)),
};

const stretched = study(() => cube.coords.map((node) => node[0]));
for (const level of stretched.levels) {
  level.cells = cube.cells;
  level.coords = level.x.map(([a]) => cube.coords.map(([x, y, z]) => [x * (1 + a), y, z]));
}

export const meshStudies = {
  solid: meshStudy(cube.coords, cube.cells, { level: { axes: ['x [mm]', 'y [mm]', 'z [mm]'] } }),
  bracket: meshStudy(bracket.coords, bracket.cells),
  cloud: meshStudy(cube.coords),
  volumes: meshStudy(cube.coords, cube.cells, { field: ([a]) => block.map(([x]) => a + 10 * x) }),
  tube: meshStudy(tube.coords, tube.cells),
  duct: meshStudy(duct.coords, duct.cells),
  beam: meshStudy(duct.coords, duct.cells, {
    channels: ['U_x', 'U_y'],
    field: ([a, b]) => [
      duct.coords.map(([x]) => 0.003 * a * x),
      duct.coords.map(([x]) => 0.001 * b * x),
    ],
  }),
  stretched,
};
