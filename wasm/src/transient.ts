// The entry of dist/transient.js: the module that predicts series of fields.
export { default } from 'transient.wasm';
