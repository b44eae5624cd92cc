// The entry of dist/transient.js: the module that predicts for a model with a time.
export { default } from 'transient.wasm';
