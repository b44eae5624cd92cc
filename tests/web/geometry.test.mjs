import assert from 'node:assert/strict';
import { test } from 'node:test';
import { build } from 'esbuild';
import { checkout } from '../support/browser.mjs';
import { plateWithHole, range } from './support.mjs';

const modules = [
  'plot/triangulate',
  'plot/patch',
  'plot/line',
  'element/responses',
  'ui/axes',
  'ui/numbers',
];
const contents = modules.map((name) => `export * from './web/${name}.ts';`).join('\n');
const { outputFiles } = await build({
  stdin: { contents, resolveDir: checkout },
  bundle: true,
  format: 'esm',
  write: false,
});
const { hasDwarfedPeak, triangulate, trianglesOf, orderWithGaps, linearTicks, formatWithin } =
  await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);

function drawnArea(nodes) {
  const corners = [...triangulate(Float64Array.from(nodes.flat()))].map((node) => nodes[node]);
  return range(corners.length / 3).reduce((sum, triangle) => {
    const [[ax, ay], [bx, by], [cx, cy]] = corners.slice(3 * triangle, 3 * triangle + 3);
    return sum + Math.abs((bx - ax) * (cy - ay) - (by - ay) * (cx - ax)) / 2;
  }, 0);
}

const near = (actual, expected, tolerance) =>
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not near ${expected}`);
const polygonArea = (sides, radius) => (sides / 2) * radius ** 2 * Math.sin((2 * Math.PI) / sides);
const lattice = (xs, ys) => xs.flatMap((x) => ys.map((y) => [x, y]));
const even = (cells) => range(cells + 1).map((i) => i / cells);

test('triangles cover a plate and not its hole', () => {
  for (const cells of [7, 12, 40]) {
    const hole = polygonArea(Math.round((Math.PI / 2) * cells), 0.25);
    near(drawnArea(plateWithHole(cells)), 1 - hole, 1e-9);
  }
});

test('a notch stays open, but for about an element at its corner', () => {
  const bracket = lattice(even(20), even(20)).filter(([x, y]) => x <= 0.5 || y <= 0.5);
  near(drawnArea(bracket), 0.75, 2 / 20 ** 2);
});

test('stretched and graded elements are not taken for holes', () => {
  const nearWalls = even(16).map((t) => (1 - Math.cos(Math.PI * t)) / 2);
  near(drawnArea(lattice(even(6), nearWalls)), 1, 1e-9);
  const radii = range(14).map((ring) => 0.2 + 0.002 * 1.6 ** ring);
  const rings = lattice(radii, range(40)).map(([radius, i]) =>
    [Math.cos, Math.sin].map((wave) => radius * wave((i * Math.PI) / 20)),
  );
  near(drawnArea(rings), polygonArea(40, radii[13]) - polygonArea(40, radii[0]), 1e-9);
});

test('the triangles of a quadratic cell cover it once, and use every node', () => {
  const nodes = [
    [0, 0],
    [2, 0],
    [2, 2],
    [0, 2],
    [1, 0],
    [2, 1],
    [1, 2],
    [0, 1],
  ];
  const { points } = trianglesOf({ types: [23], nodes: range(8), ends: [8] });
  const areas = range(6).map((triangle) => {
    const [[ax, ay], [bx, by], [cx, cy]] = range(3).map((k) => nodes[points[3 * triangle + k]]);
    return ((bx - ax) * (cy - ay) - (by - ay) * (cx - ax)) / 2;
  });
  assert.deepEqual(areas, [0.5, 0.5, 0.5, 0.5, 1, 1]);
  assert.equal(new Set(points).size, 8);
});

test('a centre node is drawn, with a triangle to each pair of edge nodes', () => {
  const { points, cells } = trianglesOf({ types: [28, 34], nodes: range(16), ends: [9, 16] });
  assert.deepEqual([...cells], [...Array(8).fill(0), ...Array(6).fill(1)]);
  assert.deepEqual([...points.subarray(12, 24)], [8, 7, 4, 8, 4, 5, 8, 5, 6, 8, 6, 7]);
  assert.deepEqual([...points.subarray(33)], [15, 14, 12, 15, 12, 13, 15, 13, 14]);
});

test('a line is sorted, and breaks only at a gap', () => {
  assert.deepEqual(orderWithGaps([21, 0, 2, 1, 20, 22]), [1, 3, 2, -1, 4, 0, 5]);
  assert.deepEqual(orderWithGaps([0, 1, 3, 9, 27, 81]), range(6));
});

test('labels tell values apart on a large offset and in tiny units', () => {
  const labels = (domain) => linearTicks(domain, 2).map((tick) => tick.text);
  assert.deepEqual(labels([101324.99, 101325.011]), ['101324.99', '101325', '101325.01']);
  assert.deepEqual(labels([0, 2e-12]), ['0', '1e-12', '2e-12']);
  assert.equal(formatWithin(101325.00412, [101325, 101325.01]), '101325.0041');
});

test('a dwarfed peak is told from a pulse, a decay, like peaks and noise', () => {
  const has = (curve, std = 1e-4) =>
    hasDwarfedPeak(
      range(200).map((i) => curve(i / 200)),
      range(200).map(() => std),
    );
  const bump = (x, at) => Math.exp(-(((x - at) / 0.03) ** 2));
  const response = (x) => 1e-3 + bump(x, 0.2) + 0.05 * bump(x, 0.7);
  assert.ok(has(response));
  assert.ok(!has(response, 0.1));
  assert.ok(!has((x) => response(x) - 0.01));
  assert.ok(!has((x) => 1e-3 + bump(x, 0.2)));
  assert.ok(!has((x) => Math.exp(-12 * x)));
  assert.ok(!has((x) => 1e-3 + bump(x, 0.2) + 0.5 * bump(x, 0.7)));
  assert.ok(!has((x) => bump(x, 0.2) + 1e-4 * (1.1 + Math.sin(90 * x)), 2e-4));
});
