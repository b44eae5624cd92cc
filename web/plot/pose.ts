/** How a drawing has been steered. Plots that share one move together. */
export interface Pose {
  zoom: number;
  /** To the right and down: in shares of a map, or of the height of a solid's frame. */
  pan: readonly [number, number];
  /** Of a solid, in radians from the first view: about the upright, and upward. */
  turn: readonly [number, number];
}

export const restPose: Readonly<Pose> = { zoom: 1, pan: [0, 0], turn: [0, 0] };

/** Five numbers, to about a pixel. */
export function poseText({ zoom, pan, turn }: Pose): string {
  const digits = 3 + Math.ceil(Math.log10(zoom));
  return [zoom, ...pan, ...turn].map((part) => Number(part.toFixed(digits))).join();
}

export function readPose(text: string): Pose {
  const numbers = text.split(',').map((part) => Number(part || NaN));
  const [zoom, x, y, around, upward] = numbers;
  if (numbers.length !== 5 || !numbers.every(Number.isFinite) || !(zoom >= 0.5 && zoom <= 4096))
    throw new Error('give a zoom, two shifts and two angles, such as "1, 0, 0, 0, 0"');
  return { zoom, pan: [x, y], turn: [around, upward] };
}
