// The browser side of the benchmark. Times are in milliseconds.
import { getThreadsCount, setWasmPaths } from '@tensorflow/tfjs-backend-wasm';
import * as tf from '@tensorflow/tfjs-core';
import { load } from '/dist/index.js';
import { testSet, trainingSet } from '/dist/simulators.js';
import { train } from '/dist/train.js';
import { tensorFlowModel } from './tfjs/model.js';

const ROUNDS = 12;
const QUERIES = 1000;

async function milliseconds(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The rounds of the contenders alternate, so that they meet the same machine. */
async function leastMilliseconds(contenders) {
  const least = {};
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, work] of Object.entries(contenders)) {
      least[name] = Math.min(least[name] ?? Infinity, await milliseconds(work));
    }
  }
  return least;
}

function relativeError(values, truth) {
  return Math.hypot(...truth.map((value, i) => value - values[i])) / Math.hypot(...truth);
}

async function startTensorFlow() {
  setWasmPaths('/benchmarks/browser/node_modules/@tensorflow/tfjs-backend-wasm/dist/');
  tf.enableProdMode();
  if (!(await tf.setBackend('wasm'))) throw new Error('The WebAssembly back end did not start');
  const simd = await tf.env().getAsync('WASM_HAS_SIMD_SUPPORT');
  return { version: tf.version_core, simd, threads: getThreadsCount() };
}

async function timePrediction(kind) {
  const model = await load(`/${kind}.safetensors`);
  const peer = tensorFlowModel(model.save());
  const { x } = (await testSet('heat', { meshes: [8], runs: QUERIES })).levels[0];
  const queries = Array.from({ length: QUERIES }, (_, i) => ({
    inputs: Array.from(x.values.subarray(i * x.shape[1], (i + 1) * x.shape[1])),
    mesh: 32 + (96 * i) / QUERIES,
  }));
  const ours = ({ inputs, mesh }) => model.predict(inputs, { mesh }).values;
  const theirs = ({ inputs, mesh }) => peer(inputs, mesh);
  const out = new Float32Array(ours(queries[0]).length);

  const least = await leastMilliseconds({
    predict: () => queries.forEach(ours),
    predictInto: () => queries.forEach(({ inputs, mesh }) => model.predict(inputs, { mesh, out })),
    tensorFlow: () => queries.forEach(theirs),
  });
  return {
    ...Object.fromEntries(Object.entries(least).map(([name, time]) => [name, time / QUERIES])),
    difference: Math.max(...queries.map((query) => relativeError(theirs(query), ours(query)))),
  };
}

async function timeTraining(model, dataset) {
  let longestPause = 0;
  let last = performance.now();
  const timer = setInterval(() => {
    longestPause = Math.max(longestPause, performance.now() - last);
    last = performance.now();
  }, 1);
  const fit = async () => (await train(dataset, { model })).dispose();
  const firstTrain = await milliseconds(fit);
  const least = await leastMilliseconds({ train: fit });
  clearInterval(timer);
  return { ...least, firstTrain, longestPause };
}

globalThis.measure = async (kinds) => {
  const dataset = await trainingSet('heat');
  const peer = await startTensorFlow();
  const times = {};
  for (const kind of kinds) {
    times[kind] = { ...(await timeTraining(kind, dataset)), ...(await timePrediction(kind)) };
  }
  return { peer, times };
};
