import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkout } from '../support/browser.mjs';

export const MODEL_KINDS = ['gpode', 'gpode-plain', 'ode2', 'gpode-svi'];

/** Runs the native command, and gives its standard output. */
export function ifc(...words) {
  const command = process.env.IFC_COMMAND ?? join(checkout, 'build/bin/ifc');
  return execFileSync(command, words.map(String), { encoding: 'utf8', stdio: 'pipe' });
}

/** A folder outside the checkout that lasts as long as this process. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'ifc-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function npy({ values, shape }) {
  const type = `<f${values.BYTES_PER_ELEMENT}`;
  const header = `{'descr': '${type}', 'fortran_order': False, 'shape': (${shape},), }`;
  return Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header.padEnd(117)}\n`, 'latin1'),
    new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
  ]);
}

export function readNpyValues(path) {
  const file = readFileSync(path);
  const start = 10 + file.readUInt16LE(8);
  const Values = file.toString('latin1', 0, start).includes('<f4') ? Float32Array : Float64Array;
  return new Values(new Uint8Array(file.subarray(start)).buffer);
}

/** A manifest and its .npy files, as { name, data }, for a dataset of flat arrays. */
export function datasetFiles({ levels, inputs, channels, centering }) {
  const files = [];
  const entries = levels.map((level, index) => {
    const entry = { ...level };
    for (const key of ['x', 'y', 'coords'].filter((key) => level[key])) {
      entry[key] = `${key}${index}.npy`;
      files.push({ name: entry[key], data: npy(level[key]) });
    }
    return entry;
  });
  const manifest = { levels: entries, inputs, centering, ...(channels?.length && { channels }) };
  return [{ name: 'dataset.json', data: JSON.stringify(manifest) }, ...files];
}

export function writeDataset(folder, dataset) {
  mkdirSync(folder, { recursive: true });
  for (const { name, data } of datasetFiles(dataset)) writeFileSync(join(folder, name), data);
  return folder;
}

export function relativeError(values, truth) {
  assert.equal(values.length, truth.length);
  let error = 0;
  let size = 0;
  for (let i = 0; i < truth.length; i++) {
    error += (values[i] - truth[i]) ** 2;
    size += truth[i] ** 2;
  }
  return Math.sqrt(error / size);
}

export function assertClose(values, truth, tolerance) {
  const error = relativeError(values, truth);
  assert.ok(error <= tolerance, `the relative error ${error} is above ${tolerance}`);
}

/** A smooth field with a second-order error in the mesh, whose truth is known everywhere. */
export function wave([a, b], mesh, [u, v = 0.5]) {
  return 1 + a * Math.sin(2 * u + b) * (1 + v) + (4 * u * v) / mesh ** 2;
}

export function gridNodes(...shape) {
  return shape.reduce(
    (nodes, length) =>
      nodes.flatMap((node) => Array.from({ length }, (_, i) => [...node, i / (length - 1)])),
    [[]],
  );
}

/** Evenly spread points of the unit square, from the plastic number's sequence. */
export function spread(count, skip = 0) {
  return Array.from({ length: count }, (_, i) => [
    ((i + skip + 1) * 0.7548776662) % 1,
    ((i + skip + 1) * 0.569840291) % 1,
  ]);
}

export function flat(rows, shape = [rows.length, rows[0].length]) {
  return { values: Float64Array.from(rows.flat(Infinity)), shape };
}

/** `wave` on mesh x (mesh + 1) grids. `runs` maps each mesh to its number of runs. */
export function waveDataset(runs = { 4: 20, 6: 10, 8: 6 }, skip = 0) {
  const levels = Object.entries(runs).map(([key, count]) => {
    const mesh = Number(key);
    const x = spread(count, skip);
    const y = x.map((query) => gridNodes(mesh, mesh + 1).map((node) => wave(query, mesh, node)));
    return { mesh, x: flat(x), y: flat(y, [count, mesh, mesh + 1]) };
  });
  return { inputs: ['a', 'b'], levels };
}

/** Two channels of `wave`, one on a large offset, on unrelated nodes at each spacing. */
export function scatteredDataset() {
  const levels = [
    [0.25, 60, 16],
    [0.125, 150, 8],
  ].map(([spacing, nodeCount, count]) => {
    const nodes = [...gridNodes(2, 2), ...spread(nodeCount - 4, nodeCount)];
    const x = spread(count);
    const fields = x.map((query) => nodes.map((node) => wave(query, 1 / spacing, node)));
    const y = fields.map((field) => [field, field.map((value) => 101325 + value / 100)]);
    return { spacing, x: flat(x), y: flat(y, [count, 2, nodeCount]), coords: flat(nodes) };
  });
  return { inputs: ['a', 'b'], channels: ['u', 'p'], levels };
}
