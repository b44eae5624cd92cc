import { load, type Model } from 'ifc-surrogate';
import 'ifc-surrogate/element';
import { trainingSet } from 'ifc-surrogate/simulators';
import { train } from 'ifc-surrogate/train';

const trained = await train(await trainingSet('heat', { meshes: [8], runs: [9] }), {
  iterations: 2,
  ingredients: { neuralOde: false },
});
let kept: Model;
{
  using model = await load(trained.save());
  const single: Float32Array = model.predict([0.3, -0.6, 0.05]).values;
  const double: Float64Array = model.predict([0.3, -0.6, 0.05], {
    out: new Float64Array(64),
  }).values;
  console.log(single.length, double.length);
  kept = model;
}
try {
  // @ts-expect-error A mesh is a number.
  kept.predict([0.3, -0.6, 0.05], { mesh: 'fine' });
} catch (error) {
  console.log((error as Error).message);
}
