import assert from 'node:assert/strict';
import { test } from 'node:test';
import { deflateSync } from 'node:zlib';

import { readDataset, train } from 'ifc-surrogate/train';

/** Quads on a plate of that length, n along each side, and U = (x + length, y) at their points. */
function plate(length, n) {
  const points = Array.from({ length: (n + 1) ** 2 }, (_, i) => [
    (length * (i % (n + 1))) / n,
    Math.floor(i / (n + 1)) / n,
    0,
  ]);
  const cells = Array.from({ length: n * n }, (_, i) => {
    const first = i + Math.floor(i / n);
    return [first, first + 1, first + n + 2, first + n + 1];
  });
  return { points, cells, U: points.map(([x, y]) => [x + length, y, 0]) };
}

function dataArray(name, components, values, spare = 0) {
  const bytes = Buffer.from(Float64Array.from(values.flat()).buffer);
  const packed = deflateSync(Buffer.concat([bytes, Buffer.alloc(spare)]));
  const header = Buffer.from(Uint32Array.of(1, bytes.length, 0, packed.length).buffer);
  const text = header.toString('base64') + packed.toString('base64');
  return `<DataArray type="Float64" Name="${name}" NumberOfComponents="${components}" format="binary">${text}</DataArray>`;
}

function vtu({ points, cells, U }, spare) {
  const lists = {
    connectivity: cells,
    offsets: cells.map((_, i) => 4 * i + 4),
    types: cells.map(() => 9),
  };
  return `<VTKFile type="UnstructuredGrid" compressor="vtkZLibDataCompressor"><UnstructuredGrid>
    <Piece NumberOfPoints="${points.length}" NumberOfCells="${cells.length}">
    <Points>${dataArray('Points', 3, points)}</Points>
    <Cells>${Object.entries(lists)
      .map(([name, values]) => dataArray(name, 1, values))
      .join('')}</Cells>
    <PointData>${dataArray('U', 3, U, spare)}</PointData></Piece></UnstructuredGrid></VTKFile>`;
}

const lengths = [1, 1.3, 1.5, 1.8, 2];
const filesWith = (spare) => [
  {
    name: 'runs.csv',
    data: `length,mesh,file\n${lengths.map((length, i) => `${length},4,${i}.vtu`).join('\n')}`,
  },
  ...lengths.map((length, i) => ({
    name: `${i}.vtu`,
    data: vtu(plate(length, 4 + (i % 2)), spare),
  })),
];
const assertNear = (value, wanted) =>
  assert.ok(Math.abs(value - wanted) < 1e-3, `${value} for ${wanted}`);

test('remeshed .vtu files give a model whose shape follows the inputs', async () => {
  const dataset = await readDataset(filesWith(0));
  assert.deepEqual(dataset.channels, ['U_x', 'U_y', 'U_z']);
  assert.match(dataset.notes[0], /25 points in 2D/);
  const model = await train(filesWith(0), { fast: true });
  assert.deepEqual((await train(dataset, { fast: true })).save(), model.save());
  assert.deepEqual(model.info.shapeExtent, [0, 2, 0, 1]);

  const { coords, values, shape } = model.predict([[1.2], [1.7]], { derived: true });
  const nodes = model.info.shape[0];
  assert.deepEqual(
    [shape, coords.shape],
    [
      [2, 4, nodes],
      [2, nodes, 2],
    ],
  );
  assertNear(coords.values[2 * nodes - 2], 1.2);
  assertNear(coords.values.at(-2), 1.7);
  assertNear(values.at(-1), Math.hypot(3.4, 1));

  const probe = (length) => model.predict([length], { coords: [[1.5, 0.5]] });
  assertNear(probe(1.7).values[0], 3.2);
  assert.deepEqual(
    [1.2, 1.7].map((length) => probe(length).extrapolation.pointsOutside),
    [1, 0],
  );
});

test('a compressed block of the wrong size is refused', () =>
  assert.rejects(readDataset(filesWith(8)), /0\.vtu is cut short or damaged/));

test('LZ4 and LZMA are refused by name', async () => {
  for (const method of ['LZ4', 'LZMA']) {
    const files = filesWith(0).map(({ name, data }) => ({
      name,
      data: data.replace('ZLib', method),
    }));
    await assert.rejects(readDataset(files), new RegExp(`vtk${method}Data.*the ifc command`));
  }
});

test('arrays may give a table of cells, and coords for each run', async () => {
  const plates = lengths.map((length) => plate(length, 3));
  const level = {
    mesh: 3,
    x: lengths,
    y: plates.map(({ U }) => U.map(([u]) => u)),
    coords: plates.map(({ points }) => points.map(([x, y]) => [x, y])),
    cells: plates[0].cells,
  };
  const model = await train({ levels: [level] }, { fast: true });
  assertNear(model.predict([1.6]).coords.values.at(-2), 1.6);
  await assert.rejects(train({ levels: [{ ...level, cells: undefined }] }), /the domain differs/);
});
