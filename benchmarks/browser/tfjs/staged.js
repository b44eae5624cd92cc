// The default model's kernel features and their weights. The weights pass 1e7 and cancel, so in
// TensorFlow.js, which has single precision alone, this part gives noise. It is plain JavaScript.
import { rowsOf } from './tensors.js';

function warp(u, bend) {
  const inside = Math.min(Math.max(u, 0), 1);
  if (Math.abs(bend) < 1e-6) return u;
  const growth = Math.expm1(bend);
  return (Math.log1p(growth * inside) + ((u - inside) * growth) / (1 + growth * inside)) / bend;
}

/** The weight of each stage's step at the relative spacing s, which is not above the coarsest. */
export function stageWeights(file, s) {
  const spacings = file['posterior.0.staged.curve.spacings'];
  const weights = Array(spacings.length).fill(0);
  let t = 1;
  while (t + 1 < spacings.length && s < spacings[t]) t++;
  weights.fill(1, 0, t);
  const m = (spacing) => (spacing / spacings[t - 1]) ** file['posterior.0.staged.curve.orders'][t];
  const last = m(spacings[t]);
  weights[t] = (1 - m(s)) / (1 - last);
  if (t + 1 === spacings.length && t >= 2) {
    const first = m(spacings[t - 2]);
    const factor =
      (file['posterior.0.staged.curve.curvature'][0] * (m(s) - last) * (m(s) - 1)) / (last - first);
    weights[t - 1] -= factor / (1 - first);
    weights[t] += factor / (last - 1);
  }
  return weights;
}

function readStage(file, t) {
  const [low, width, bend, gain] = rowsOf(file[`posterior.0.staged.mean.${t}.axes`]);
  const embed = (x) => x.map((u, i) => gain[i] * warp((u - low[i]) / width[i], bend[i]));
  const centres = Float64Array.from(
    rowsOf(file[`posterior.0.staged.mean.${t}.centres`]).flatMap(embed),
  );
  const [smooth, fine] = file[`posterior.0.staged.mean.${t}.shares`];
  return { embed, centres, smooth, fine, step: file[`posterior.0.staged.mean.${t}.step`] };
}

/** Gives the function from scaled inputs and stage weights to the scores of the basis. */
export function stagedScores(file) {
  const stages = Array.from(file['posterior.0.staged.curve.spacings'], (_, t) =>
    readStage(file, t),
  );
  const [features, components] = stages.at(-1).step.shape;
  const h = new Float64Array(features).fill(1);
  const scores = new Float64Array(components);

  return (x, weights) => {
    h.set(x, 1);
    scores.fill(0);
    let count = 1 + x.length;
    for (let t = 0; t < stages.length && weights[t] !== 0; t++) {
      const { embed, centres, smooth, fine, step } = stages[t];
      const z = embed(x);
      for (let c = 0; c < centres.length; c += z.length) {
        let square = 0;
        for (let i = 0; i < z.length; i++)
          square += (z[i] - centres[c + i]) * (z[i] - centres[c + i]);
        const e = Math.exp(-square);
        const fourth = e * e * (e * e);
        h[count++] = smooth * e + fine * fourth * fourth;
      }
      for (let row = 0; row < count; row++) {
        const share = weights[t] * h[row];
        for (let k = 0; k < components; k++) scores[k] += share * step[row * components + k];
      }
    }
    return Float32Array.from(scores);
  };
}
