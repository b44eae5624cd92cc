// The default model's kernel features and their weights. The weights pass 1e7 and cancel, so in
// TensorFlow.js, which has single precision alone, this part gives noise. It is plain JavaScript.
import { rowsOf } from './tensors.js';

function warp(u, bend) {
  const inside = Math.min(Math.max(u, 0), 1);
  if (bend === 0) return u;
  const growth = Math.expm1(bend);
  return (Math.log1p(growth * inside) + ((u - inside) * growth) / (1 + growth * inside)) / bend;
}

/** The weight of each stage's step at the relative spacing s, which is not above the coarsest. */
function stageWeights(file, member, s) {
  const spacings = file[`${member}.curve.spacings`];
  const weights = Array(spacings.length).fill(0);
  let t = 1;
  while (t + 1 < spacings.length && s < spacings[t]) t++;
  weights.fill(1, 0, t);
  const m = (spacing) => (spacing / spacings[t - 1]) ** file[`${member}.curve.orders`][t];
  const last = m(spacings[t]);
  weights[t] = (1 - m(s)) / (1 - last);
  if (t + 1 === spacings.length && t >= 2) {
    const first = m(spacings[t - 2]);
    const factor =
      (file[`${member}.curve.curvature`][0] * (m(s) - last) * (m(s) - 1)) / (last - first);
    weights[t - 1] -= factor / (1 - first);
    weights[t] += factor / (last - 1);
  }
  return weights;
}

function readStage(file, name) {
  const [low, width, bend, gain] = rowsOf(file[`${name}.axes`]);
  const embed = (x) => x.map((u, i) => gain[i] * (warp((u - low[i]) / width[i], bend[i]) - 0.5));
  const centres = Float64Array.from(rowsOf(file[`${name}.centres`]).flatMap(embed));
  const [smooth, fine] = file[`${name}.shares`];
  const [flat, slope, rbf] = file[`${name}.factors`] ? rowsOf(file[`${name}.factors`]) : [];
  const kernel = (z, c) => {
    let square = 0;
    let product = 1;
    for (let i = 0; i < z.length; i++) {
      const own = (z[i] - centres[c + i]) ** 2;
      square += own;
      if (flat) product *= flat[i] + slope[i] * z[i] * centres[c + i] + rbf[i] * Math.exp(-own);
    }
    const e = Math.exp(-square);
    const fourth = e * e * (e * e);
    return smooth * (flat ? product : e) + fine * fourth * fourth;
  };
  return { embed, centres, kernel, step: file[`${name}.step`] };
}

/** read(`${name}.0`), read(`${name}.1`) and so on, for as long as each has a tensor `key`. */
function numbered(file, name, key, read) {
  const all = [];
  while (file[`${name}.${all.length}.${key}`]) all.push(read(file, `${name}.${all.length}`));
  return all;
}

/** Gives a function that adds each stage's weighted values to the array that `target` names. */
function readRegression(file, name) {
  const stages = numbered(file, name, 'step', readStage);
  const [features, columns] = stages.at(-1).step.shape;
  const h = new Float64Array(features).fill(1);
  return (x, weights, target) => {
    h.set(x, 1);
    let count = 1 + x.length;
    for (let t = 0; t <= weights.findLastIndex((weight) => weight !== 0); t++) {
      const { embed, centres, kernel, step } = stages[t];
      const z = embed(x);
      for (let c = 0; c < centres.length; c += z.length) h[count++] = kernel(z, c);
      const sums = target(t);
      for (let row = 0; row < count && weights[t] !== 0; row++) {
        const share = weights[t] * h[row];
        for (let k = 0; k < columns; k++) sums[k] += share * step[row * columns + k];
      }
    }
  };
}

function readStaged(file, name) {
  const shares = file[`${name}.shares`];
  if (!shares?.some((share) => share !== 0)) return [];
  const add = readRegression(file, `${name}.mean`);
  return (x, s, scores) =>
    add(
      x,
      stageWeights(file, name, s).map((v, t) => v * shares[t]),
      () => scores,
    );
}

function readScaled(file, name) {
  const [origin, constant] = [file[`${name}.origin`], file[`${name}.constant_shape`]];
  if (!origin) return [];
  const logSizes = numbered(file, `${name}.log_size`, '0.step', readRegression);
  const shapes = numbered(file, `${name}.shape`, '0.step', readRegression);
  return (x, s, scores) => {
    const levels = stageWeights(file, name, s).map((v, t, all) => v - (all[t + 1] ?? 0));
    const logs = levels.map(() => [0]);
    for (const add of logSizes)
      add(
        x,
        levels.map((v) => Number(v !== 0)),
        (t) => logs[t],
      );
    const sizes = levels.map((v, t) => v * Math.exp(logs[t][0]));
    const total = sizes.reduce((a, b) => a + b);
    for (let k = 0; k < scores.length; k++) scores[k] += origin[k] + total * constant[k];
    for (const add of shapes) add(x, sizes, () => scores);
  };
}

/** Gives the function from scaled inputs and a spacing to the scores of the basis. */
export function blendScores(file) {
  const members = numbered(file, 'posterior', 'gain', (_, term) => [
    readStaged(file, `${term}.staged`),
    readScaled(file, `${term}.scaled`),
  ]).flat(2);
  const scores = new Float64Array(file['decoding.basis'].shape[0]);
  return (x, s) => {
    scores.fill(0);
    for (const add of members) add(x, s, scores);
    return Float32Array.from(scores);
  };
}
