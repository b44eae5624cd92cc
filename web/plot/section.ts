import { bisectLeft, range } from 'd3-array';

/** A point on the segment between two nodes, `share` of the way from the first. */
export interface Crossing {
  from: number;
  to: number;
  share: number;
}

/** Nodes farther from the plane than this many others on their side are not looked at. */
const mostCandidates = 15_000;

/**
 * Cuts a cloud of nodes with the plane where `height` is zero. Without the elements, the edges that
 * cross it are taken to be the pairs of nodes that are each other's nearest on the far side.
 * No such pair spans a cavity, since the nodes at its rim are nearer.
 */
export function crossings(x: Float64Array, y: Float64Array, height: Float64Array): Crossing[] {
  const side = (sign: number): { nodes: number[]; xs: number[] } => {
    const nodes = range(height.length)
      .filter((node) => sign * height[node] >= 0)
      .sort((a, b) => sign * (height[a] - height[b]))
      .slice(0, mostCandidates)
      .sort((a, b) => x[a] - x[b]);
    return { nodes, xs: nodes.map((node) => x[node]) };
  };
  const nearest = (node: number, { nodes, xs }: ReturnType<typeof side>): number => {
    const [nodeX, nodeY, nodeHeight] = [x[node], y[node], height[node]];
    const start = bisectLeft(xs, nodeX);
    let [best, bestDistance] = [-1, Infinity];
    for (const direction of [-1, 1]) {
      for (let i = direction < 0 ? start - 1 : start; i >= 0 && i < xs.length; i += direction) {
        const [other, dx] = [nodes[i], xs[i] - nodeX];
        if (dx ** 2 + nodeHeight ** 2 >= bestDistance) break;
        const distance = dx ** 2 + (y[other] - nodeY) ** 2 + (height[other] - nodeHeight) ** 2;
        if (distance < bestDistance) [best, bestDistance] = [other, distance];
      }
    }
    return best;
  };

  const [below, above] = [side(-1), side(1)];
  const partners = new Map(above.nodes.map((node) => [node, nearest(node, below)]));
  return below.nodes.flatMap((from) => {
    const to = nearest(from, above);
    if (partners.get(to) !== from) return [];
    const rise = height[to] - height[from];
    return [{ from, to, share: rise > 0 ? -height[from] / rise : 0 }];
  });
}
