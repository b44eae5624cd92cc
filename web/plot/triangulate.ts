import Delaunator from 'delaunator';

/** A triangle this many times larger than the mesh around it spans empty space. */
const oversize = 2;
/** Fewer oversized triangles than this, enclosed by the mesh, are uneven spacing and no hole. */
const smallestHole = 5;

function circumradius(points: Float64Array, a: number, b: number, c: number): number {
  const [ax, ay] = [points[2 * a], points[2 * a + 1]];
  const [bx, by] = [points[2 * b] - ax, points[2 * b + 1] - ay];
  const [cx, cy] = [points[2 * c] - ax, points[2 * c + 1] - ay];
  const sides = Math.hypot(bx, by) * Math.hypot(cx, cy) * Math.hypot(bx - cx, by - cy);
  return sides / (2 * Math.abs(bx * cy - by * cx));
}

/**
 * Flags the triangles that are far larger than the mesh at their corners. Size is the circumradius,
 * which is the same all over a hole and, unlike an edge's length, even among stretched elements.
 */
function findOversized(points: Float64Array, triangles: Uint32Array): Uint8Array {
  const radii = Float64Array.from({ length: triangles.length / 3 }, (_, t) =>
    circumradius(points, triangles[3 * t], triangles[3 * t + 1], triangles[3 * t + 2]),
  );
  // The mesh size at a node is its second smallest triangle's: most of the rest may be in a hole.
  // At a corner of the domain even that one may be, hence the cap below.
  const smallest = new Float64Array(points.length / 2).fill(Infinity);
  const size = smallest.slice();
  triangles.forEach((node, corner) => {
    const radius = radii[Math.floor(corner / 3)];
    size[node] = Math.min(size[node], Math.max(smallest[node], radius));
    smallest[node] = Math.min(smallest[node], radius);
  });
  return Uint8Array.from(radii, (radius, t) => {
    const sizeAt = (corner: number): number => {
      const node = triangles[3 * t + corner];
      return Math.min(size[node], oversize * smallest[node]);
    };
    const [a, b, c] = [sizeAt(0), sizeAt(1), sizeAt(2)];
    const median = Math.max(Math.min(a, b), Math.min(Math.max(a, b), c));
    return Number(radius > oversize * median);
  });
}

/**
 * Joins points (x0, y0, x1, y1, ...) into triangles, three indices each: the Delaunay triangles,
 * less those that bridge a hole or a concave stretch of the boundary.
 */
export function triangulate(points: Float64Array): Uint32Array {
  const { triangles, halfedges } = new Delaunator(points);
  const pending = findOversized(points, triangles);
  const removed = new Uint8Array(pending.length);
  for (let seed = 0; seed < pending.length; seed++) {
    if (!pending[seed]) continue;
    pending[seed] = 0;
    const patch = [seed];
    let reachesOutside = false;
    for (const triangle of patch) {
      for (const opposite of halfedges.subarray(3 * triangle, 3 * triangle + 3)) {
        const neighbour = Math.floor(opposite / 3);
        if (opposite < 0) reachesOutside = true;
        else if (pending[neighbour]) {
          pending[neighbour] = 0;
          patch.push(neighbour);
        }
      }
    }
    if (reachesOutside || patch.length >= smallestHole) {
      for (const triangle of patch) removed[triangle] = 1;
    }
  }
  return triangles.filter((_, corner) => !removed[Math.floor(corner / 3)]);
}
