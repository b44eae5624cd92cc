// Three large studies of one moving hot spot, with the triangles that Plotly.js needs to show them.

const range = (count) => Array.from({ length: count }, (_, i) => i);

/** A jittered lattice of triangles or tetrahedra, and those of its surface. */
function mesh(side, dimensions) {
  const strides = range(dimensions).map((axis) => side ** axis);
  const indexOf = (node, axis) => Math.floor(node / strides[axis]) % side;
  const coords = Float64Array.from({ length: side ** dimensions * dimensions }, (_, i) => {
    const index = indexOf(Math.floor(i / dimensions), i % dimensions);
    return (index + (index % (side - 1) === 0 ? 0 : 0.15 * Math.sin(i * i))) / (side - 1);
  });
  const orders = (rest) =>
    rest.length === 0
      ? [[]]
      : rest.flatMap((first) =>
          orders(rest.filter((other) => other !== first)).map((order) => [first, ...order]),
        );
  const simplices = (axes, keeps) => {
    const paths = orders(axes).map((order) =>
      range(order.length + 1).map((k) =>
        order.slice(0, k).reduce((sum, axis) => sum + strides[axis], 0),
      ),
    );
    const firsts = range(side ** dimensions).filter(
      (node) => keeps(node) && axes.every((axis) => indexOf(node, axis) < side - 1),
    );
    return firsts.flatMap((node) => paths.flat().map((offset) => node + offset));
  };
  const cells = simplices(range(dimensions), () => true);
  const face = (axis) =>
    simplices(
      range(3).filter((other) => other !== axis),
      (node) => indexOf(node, axis) % (side - 1) === 0,
    );
  return { coords, cells, triangles: dimensions === 2 ? cells : range(3).flatMap(face) };
}

export function hotSpot(coords, dimensions, [a, b, c], label) {
  return Float32Array.from({ length: coords.length / dimensions }, (_, node) => {
    const [x, y, z = 0.8] = coords.subarray(node * dimensions, (node + 1) * dimensions);
    const square = (x - 0.3 - 0.4 * a) ** 2 + (y - 0.4 - 0.2 * b) ** 2 + (z - 0.8) ** 2 / 4;
    return Math.exp(-square * (60 + 40 * c)) + Math.sin(5 * x + a) / label ** 2;
  });
}

export const cases = {
  grid: () => ({
    dimensions: 2,
    shape: [512, 512],
    coords: Float64Array.from(
      { length: 2 * 512 ** 2 },
      (_, i) => (i % 2 ? i >> 10 : (i >> 1) % 512) / 511,
    ),
  }),
  plane: () => ({ dimensions: 2, ...mesh(317, 2) }),
  solid: () => ({ dimensions: 3, ...mesh(47, 3) }),
};

/** 30 coarse runs and 6 fine ones. */
export function studyOf({ dimensions, shape, coords, cells }) {
  const nodes = coords.length / dimensions;
  const levels = [
    [4, 30],
    [8, 6],
  ].map(([label, runs]) => {
    const x = range(runs).map((run) =>
      [0.8192, 0.671, 0.5497].map((step) => ((run + 1) * step) % 1),
    );
    const values = new Float32Array(runs * nodes);
    x.forEach((inputs, run) => values.set(hotSpot(coords, dimensions, inputs, label), run * nodes));
    const level = { mesh: label, x, y: { values, shape: [runs, ...(shape ?? [nodes])] } };
    if (!shape) level.coords = { values: coords, shape: [nodes, dimensions] };
    if (cells)
      level.cells = { values: cells, shape: [cells.length / (dimensions + 1), dimensions + 1] };
    return level;
  });
  return { levels };
}
