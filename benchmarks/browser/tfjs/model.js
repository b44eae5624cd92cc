// A prediction in TensorFlow.js from the tensors of a model file, for one channel on a mesh scale.
// Constants are folded once, and the few scalars are worked out in plain JavaScript.
import * as tf from '@tensorflow/tfjs-core';
import { neuralScores } from './neural.js';
import { blendScores } from './staged.js';
import { readTensors, rowsOf } from './tensors.js';

const matrix = (values) => tf.tensor2d(rowsOf(values));

/** Heat's fit keeps no network, drift or walls. If one did, run.mjs would refuse the difference. */
function defaultScores(file) {
  const blend = blendScores(file);
  return (x, spacing) => tf.tensor1d(blend(x, spacing));
}

/** Gives (inputs, mesh) => values, for a gpode or gpode-plain model. */
export function tensorFlowModel(bytes) {
  const file = readTensors(bytes);
  const scores = file['posterior.0.neural.mean'] ? neuralScores(file) : defaultScores(file);
  const scale = tf.mul(Array.from(file['decoding.weight']), file['decoding.unit'][0]);
  const basis = tf.mul(matrix(file['decoding.basis']), scale);
  // As a 1 x 1 convolution, the product with the basis is quicker than by any form of matMul.
  const filter = tf.reshape(basis, [1, 1, ...basis.shape]);
  const mean = tf.tensor1d(Array.from(file['decoding.mean']));
  const [, coarsest, origin, rate] = file['encoding.fidelity'];
  const { 'encoding.input_centre': centre, 'encoding.input_gain': gain } = file;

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
