// IFC-GPODE's latent neural ODE and its basis weights, as TensorFlow.js operations.
import * as tf from '@tensorflow/tfjs-core';
import { rowsOf } from './tensors.js';

const WIDTH = 40;
const RUNGE_KUTTA = [
  [0, 1 / 6],
  [0.5, 1 / 3],
  [0.5, 1 / 3],
  [1, 1 / 6],
];

function readNetworks(parameters, inputs, rank) {
  let next = 0;
  const take = (...shape) =>
    tf.tensor(
      Float32Array.from(parameters.subarray(next, (next += shape[0] * (shape[1] ?? 1)))),
      shape,
    );
  return [inputs, rank + 1 + inputs].map((size) => {
    const sizes = [size, WIDTH, WIDTH, rank];
    const layers = [0, 1, 2].map((i) => ({
      b: take(sizes[i], sizes[i + 1]),
      bias: take(sizes[i + 1]),
    }));
    return (input) =>
      layers.reduce((a, layer, i) => {
        const sum = tf.fused.matMul({ a, ...layer });
        return i < 2 ? tf.tanh(sum) : sum;
      }, input);
  });
}

/** Gives w(m) = L^-1 kappa(anchors, m), where L L^T = kappa(anchors, anchors). */
function anchorWeights(anchors, [length, rbf, smooth, rough]) {
  const kappa = (gap, r = gap / length) =>
    rbf * Math.exp((-r * r) / 2) + smooth * (1 + r) * Math.exp(-r) + rough * Math.exp(-gap);
  const lower = [];
  const solve = (m) => {
    const w = [];
    lower.forEach((row, t) => {
      const known = w.reduce((sum, value, j) => sum + value * row[j], 0);
      w.push((kappa(Math.abs(anchors[t] - m)) - known) / row[t]);
    });
    return w;
  };
  for (const anchor of anchors) {
    const row = solve(anchor);
    lower.push([...row, Math.sqrt(kappa(0) * (1 + 1e-9) - Math.hypot(...row) ** 2)]);
  }
  return solve;
}

/** Gives the function from scaled inputs and a relative spacing to a row of scores. */
export function neuralScores(file) {
  const inputs = file['encoding.input_gain'].length;
  const [rank, steps, order, finest] = file['posterior.0.neural.latent.settings'];
  const [beta, phi] = readNetworks(file['posterior.0.neural.latent.networks'], inputs, rank);
  const groups = rowsOf(file['posterior.0.neural.kernels']).map((kernel) =>
    anchorWeights(file['posterior.0.neural.anchors'], kernel),
  );
  const mean = tf.tensor2d(rowsOf(file['posterior.0.neural.mean']));
  const row = (values) => tf.tensor2d(values, [1, values.length]);

  return (x, spacing) => {
    const m = (1 - spacing ** order) / (1 - finest ** order);
    const length = m / steps;
    let h = beta(row(x));
    for (let step = 0; step < steps; step++) {
      const start = h;
      let slope;
      for (const [offset, weight] of RUNGE_KUTTA) {
        const ahead = slope ? tf.add(start, tf.mul(slope, offset * length)) : start;
        slope = phi(tf.concat([ahead, row([(step + offset) * length, ...x])], 1));
        h = tf.add(h, tf.mul(slope, weight * length));
      }
    }
    // Each group of features (h, x and 1) times each of its anchors' weights.
    const features = [h.dataSync(), x, [1]];
    const products = groups.flatMap((weights, g) =>
      weights(m).flatMap((w) => Array.from(features[g], (value) => w * value)),
    );
    return tf.matMul(row(products), mean);
  };
}
