// A prediction in TensorFlow.js from the tensors of a model file, for one channel on a mesh scale.
// Constants are folded once, and the few scalars are worked out in plain JavaScript.
import * as tf from '@tensorflow/tfjs-core';
import { neuralScores } from './neural.js';
import { stagedScores, stageWeights } from './staged.js';
import { readTensors, rowsOf } from './tensors.js';

const matrix = (values) => tf.tensor2d(rowsOf(values));

function defaultScores(file) {
  const staged = stagedScores(file);
  const network = file['gpode.network_mix'] && neuralScores(file);
  const mix =
    network && tf.matMul(matrix(file['posterior.basis']), matrix(file['gpode.network_mix']));
  return (x, spacing) => {
    const weights = stageWeights(file, spacing);
    const own = staged(x, weights);
    let scores = tf.tensor2d(own, [1, own.length]);
    for (let t = 0; network && t < weights.length; t++) {
      const share = weights[t] - (weights[t + 1] ?? 0);
      if (share === 0) continue;
      scores = tf.add(scores, tf.mul(tf.matMul(network(x, file['curve.spacings'][t]), mix), share));
    }
    return scores;
  };
}

/** Gives (inputs, mesh) => values, for a gpode or gpode-plain model. */
export function tensorFlowModel(bytes) {
  const file = readTensors(bytes);
  const scores = file['gpode.basis'] ? defaultScores(file) : neuralScores(file);
  const scale = tf.mul(Array.from(file['scaling.weight']), file['scaling.unit'][0]);
  const basis = tf.mul(matrix(file['gpode.basis'] ?? file['posterior.basis']), scale);
  // As a 1 x 1 convolution, the product with the basis is quicker than by any form of matMul.
  const filter = tf.reshape(basis, [1, 1, ...basis.shape]);
  const mean = tf.tensor1d(Array.from(file['scaling.mean']));
  const [, coarsest, origin, rate] = file['scaling.fidelity'];
  const { 'scaling.input_centre': centre, 'scaling.input_gain': gain } = file;

  return (inputs, mesh) => {
    const x = inputs.map((value, i) => (value - centre[i]) * gain[i]);
    const spacing = ((coarsest - origin) / (mesh - origin)) ** rate;
    // Given an array in place of a tensor, tidy would search all its entries for tensors.
    const field = tf.tidy(() => {
      const pixel = tf.reshape(scores(x, spacing), [1, 1, 1, basis.shape[0]]);
      return tf.fused.conv2d({ x: pixel, filter, strides: 1, pad: 'valid', bias: mean });
    });
    const values = field.dataSync();
    field.dispose();
    return values;
  };
}
