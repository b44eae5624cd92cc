import type { ModelInfo } from 'ifc-surrogate';

/** The model's channels, and then the derived ones that its runs lacked. */
export function allChannels({ channels, derived }: ModelInfo): string[] {
  const extra = derived.filter(({ channel }) => channel >= channels.length);
  return [...channels, ...extra.map(({ name }) => name)];
}

/** Whether a prediction holds this one of `allChannels` only on request. */
export function isDerived({ channels }: ModelInfo, channel: number): boolean {
  return channel >= Math.max(1, channels.length);
}

/** The vectors that could move the nodes of its mesh: the channels of each, by name. */
export function displacements({ grid, channels, derived }: ModelInfo): Map<string, number[]> {
  const movable = grid.unstructured && !grid.cellCentred && grid.dimensions > 1;
  const vectors = derived.filter(
    ({ components, normals }) => movable && components.length === normals,
  );
  return new Map(
    vectors.map(({ name, components }) => [
      channels[components[0]].replace(/[\W_]*(x|0|1)$/i, '') || name,
      components.slice(0, grid.dimensions),
    ]),
  );
}
