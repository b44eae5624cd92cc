// What a user's code does with each entry point, wherever it runs.
export async function use({ load }, { train }, { trainingSet }) {
  const dataset = await trainingSet('heat', { meshes: [6, 8], runs: [12, 4] });
  const bytes = (await train(dataset, { iterations: 5 })).save();
  const model = await load(bytes);
  const { values, shape } = model.predict([0.3, -0.6, 0.05], { mesh: 7 });
  return { shape, sum: values.reduce((sum, value) => sum + value) };
}
