// The default model's prediction in TensorFlow.js, from the tensors of its file, for data on a mesh
// scale. Constants are folded once, the stages share each operation, and the few scalars are
// worked out in plain JavaScript.
import * as tf from '@tensorflow/tfjs-core';

function readTensors(bytes) {
  const start = 8 + Number(new DataView(bytes.buffer).getBigUint64(0, true));
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(8, start)));
  delete header.__metadata__;
  const entries = Object.entries(header).map(([name, { dtype, shape, data_offsets }]) => {
    const data = bytes.buffer.slice(...data_offsets.map((offset) => start + offset));
    const values = dtype === 'F64' ? new Float64Array(data) : new Float32Array(data);
    return [name, Object.assign(values, { shape })];
  });
  return Object.fromEntries(entries);
}

function rowsOf(matrix) {
  const [count, width] = matrix.shape;
  return Array.from({ length: count }, (_, i) => [...matrix.subarray(i * width, (i + 1) * width)]);
}

function warp(u, bend) {
  const inside = Math.min(Math.max(u, 0), 1);
  if (Math.abs(bend) < 1e-6) return u;
  const growth = Math.expm1(bend);
  return (Math.log1p(growth * inside) + ((u - inside) * growth) / (1 + growth * inside)) / bend;
}

/** The weight of each stage's step at the relative spacing s, which is not above the coarsest. */
function stageWeights(file, s) {
  const spacings = file['curve.spacings'];
  const weights = Array(spacings.length).fill(0);
  let t = 1;
  while (t + 1 < spacings.length && s < spacings[t]) t++;
  weights.fill(1, 0, t);
  const m = (spacing) => (spacing / spacings[t - 1]) ** file['curve.orders'][t];
  const last = m(spacings[t]);
  weights[t] = (1 - m(s)) / (1 - last);
  if (t + 1 === spacings.length && t >= 2) {
    const first = m(spacings[t - 2]);
    const factor = (file['curve.curvature'][0] * (m(s) - last) * (m(s) - 1)) / (last - first);
    weights[t - 1] -= factor / (1 - first);
    weights[t] += factor / (last - 1);
  }
  return weights;
}

function readStage(file, t) {
  const [low, width, bend, gain] = rowsOf(file[`gpode.${t}.axes`]);
  const embed = (x) => x.map((u, i) => gain[i] * (warp((u - low[i]) / width[i], bend[i]) - 0.5));
  return {
    embed,
    centres: rowsOf(file[`gpode.${t}.centres`]).map(embed),
    fineShare: file[`gpode.${t}.fine_share`][0],
    step: rowsOf(file[`gpode.${t}.step`]),
  };
}

const square = (z) => z.reduce((sum, value) => sum + value * value, 0);

export function tensorFlowModel(bytes) {
  const file = readTensors(bytes);
  const stages = Array.from(file['curve.spacings'], (_, t) => readStage(file, t));
  const [, coarsest, origin, rate] = file['scaling.fidelity'];
  const [components] = file['gpode.basis'].shape;
  const linear = 1 + file['scaling.input_gain'].length;

  // With a row of each stage's [z, 1, |z|^2], one product gives every -|z - centre|^2.
  const centres = tf.transpose(
    stages.flatMap((stage, t) =>
      stage.centres.map((z) => {
        const own = [...z.map((value) => 2 * value), -square(z), -1];
        return stages.flatMap((_, other) => (other === t ? own : own.map(() => 0)));
      }),
    ),
  );
  const fine = tf.tensor1d(
    stages.flatMap(({ centres, fineShare }) => centres.map(() => fineShare)),
  );
  const broad = tf.sub(1, fine);
  const power = tf.scalar(8);
  // All the steps side by side, so that one product gives each stage's scores.
  const zeros = Array(components).fill(0);
  const steps = tf.tensor2d(
    stages.at(-1).step.map((_, row) => stages.flatMap(({ step }) => step[row] ?? zeros)),
  );
  const scale = tf.mul(Array.from(file['scaling.weight']), file['scaling.unit'][0]);
  const basis = tf.mul(tf.tensor2d(rowsOf(file['gpode.basis'])), scale);
  const mean = tf.tensor1d(Array.from(file['scaling.mean']));

  return (inputs, mesh) => {
    const x = inputs.map(
      (u, i) => (u - file['scaling.input_centre'][i]) * file['scaling.input_gain'][i],
    );
    const s = ((coarsest - origin) / (mesh - origin)) ** rate;
    const point = stages.map(({ embed }) => embed(x)).flatMap((z) => [...z, 1, square(z)]);
    return tf.tidy(() => {
      const e = tf.exp(tf.matMul(tf.tensor2d(point, [1, point.length]), centres));
      const k = tf.add(tf.mul(e, broad), tf.mul(tf.pow(e, power), fine));
      const h = tf.concat([tf.tensor2d([1, ...x], [1, linear]), k], 1);
      const byStage = tf.reshape(tf.matMul(h, steps), [stages.length, components]);
      const scores = tf.matMul(tf.tensor2d(stageWeights(file, s), [1, stages.length]), byStage);
      return tf.fused.matMul({ a: scores, b: basis, bias: mean }).dataSync();
    });
  };
}
