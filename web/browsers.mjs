// The oldest browsers that the package and the pages run in, as esbuild's `target`.
// docs/embedding.md says which features set them.
export const browsers = ['chrome111', 'firefox119', 'safari17'];
