import '../ifc-surrogate/element.js';

const $ = (id) => document.getElementById(id);
const main = $('main');
let time = 0.25;

// The link holds all that has been set, so Back undoes a change.
const followLink = () =>
  (main.choices = Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
followLink();
addEventListener('popstate', followLink);
main.addEventListener('change', () =>
  history.pushState(null, '', `#${new URLSearchParams(main.choices)}`),
);

// Every new prediction of the element with the sliders drives the others.
main.addEventListener('predict', () => {
  Object.assign($('deviation'), { inputs: main.inputs, mesh: main.mesh });
  $('coarse').inputs = main.inputs;
  drawProfile();
  drawSweep();
});

main.addEventListener('probe', ({ detail }) => {
  if (!detail) return;
  [time] = detail.position;
  drawProfile();
});

/** One row of the prediction, with its 95% band. */
function drawProfile() {
  const { values, std, shape } = main.prediction;
  const [times, nodes] = shape;
  const start = Math.round(time * (times - 1)) * nodes;
  $('time').value = `${time.toFixed(2)} s`;
  $('profile').picture = {
    values: values.subarray(start, start + nodes),
    std: std.subarray(start, start + nodes),
    name: 'Temperature',
    unit: 'K',
    axes: ['Position [m]'],
  };
}

/** A derived quantity over the whole range of one input, from one batch of predictions. */
function drawSweep() {
  const { model, inputs, mesh, prediction } = main;
  const [times, nodes] = prediction.shape;
  const finalPeak = (values, run) => {
    const end = (run + 1) * times * nodes;
    return Math.max(...values.subarray(end - nodes, end));
  };
  const { low, high } = model.info.inputs.find(({ name }) => name === 'diffusivity');
  const diffusivities = Array.from({ length: 25 }, (_, i) => low + ((high - low) * i) / 24);
  const queries = diffusivities.map((diffusivity) => ({ ...inputs, diffusivity }));
  const { values } = model.predict(queries, { mesh });
  $('peak').value = `${finalPeak(prediction.values, 0).toFixed(3)} K`;
  $('sweep').picture = {
    values: queries.map((_, run) => finalPeak(values, run)),
    coords: diffusivities,
    marker: inputs.diffusivity,
    name: 'Peak temperature',
    unit: 'K',
    axes: ['Diffusivity [m²/s]'],
  };
}
