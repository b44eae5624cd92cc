import { use } from './use.js';

const dist =
  new URLSearchParams(location.search).get('dist') ?? './node_modules/ifc-surrogate/dist';
const entries = ['index', 'train', 'simulators', 'element'].map(
  (name) => import(`${dist}/${name}.js`),
);
globalThis.result = Promise.all(entries).then((modules) => use(...modules));
