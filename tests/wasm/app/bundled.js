import * as surrogate from 'ifc-surrogate';
import 'ifc-surrogate/element';
import * as simulators from 'ifc-surrogate/simulators';
import * as training from 'ifc-surrogate/train';
import { use } from './use.js';

export const result = use(surrogate, training, simulators);
globalThis.result = result;
