import type { Caption } from 'ifc-surrogate';
import type { Picture } from 'ifc-surrogate/element';
import type { Task } from 'ifc-surrogate/simulators';

/** How the demo presents a built-in task. */
export interface Preset {
  title: string;
  blurb: string;
  /** The finest mesh on the slider. */
  reach: number;
  /** The mesh to open on; by default, midway between the two finest. */
  opening?: number;
  /** Set where the solver is smooth only over the multiples of this; `offStride` then says why. */
  stride?: number;
  offStride?: string;
  /** A smaller study than the standard one, for solvers too slow to run that one live. */
  study?: { meshes: number[]; runs: number[] };
  look?: Pick<Picture, 'colormap' | 'transpose' | 'axes' | 'extent' | 'min' | 'max'>;
}

export function captionOf({ captions }: Task, name: string): Caption {
  return captions.find((own) => own.name === name) ?? { name, title: name, unit: '' };
}

export const presets: Record<string, Preset> = {
  burgers: {
    title: 'Burgers',
    blurb: 'A wave steepens into a shock. Coarse meshes ripple where the shock is sharp.',
    opening: 40,
    reach: 128,
    look: {
      transpose: true,
      axes: ['Position [m]', 'Time [s]'],
      extent: [
        [0, 1],
        [0, 3],
      ],
    },
  },
  'shock-tube': {
    title: 'Shock tube',
    blurb:
      'A diaphragm bursts, and the shock sharpens with the mesh. This solver is too cheap to outrun.',
    opening: 90,
    reach: 256,
    look: {
      axes: ['Time [s]', 'Position [m]'],
      extent: [
        [0, 0.2],
        [0, 1],
      ],
    },
  },
  heat: {
    title: 'Heat',
    blurb:
      'A hot band spreads along a rod, and heat leaks from both ends. This solver is too cheap to outrun.',
    reach: 128,
    stride: 4,
    offStride: "On other meshes the solver rounds the hot band's width, and its field jumps.",
    look: { colormap: 'inferno' },
  },
  poisson: {
    title: 'Poisson',
    blurb:
      'A square plate with a source at its centre. It is linear in its inputs, and so an easy case.',
    reach: 128,
  },
  'navier-stokes': {
    title: 'Navier–Stokes',
    blurb: 'Pressure in a square cavity of fluid, stirred by four sliding walls.',
    reach: 44,
    // Below mesh 20 the solver's flow changes its character.
    study: { meshes: [20, 24, 32], runs: [24, 10, 4] },
  },
  topopt: {
    title: 'Topology',
    blurb:
      'The stiffest bracket for a given load. Its struts jump about, which makes this the hardest case.',
    reach: 56,
    study: { meshes: [20, 26, 32, 40], runs: [64, 32, 16, 8] },
    look: { colormap: 'cividis', min: 0, max: 1 },
  },
  'poisson-paper': {
    title: "Paper's Poisson",
    blurb:
      "The paper's own solver, which does not converge: its field shrinks as the mesh is refined.",
    reach: 128,
    stride: 2,
    offStride:
      "On odd meshes this solver's source covers one node in place of four, and its field jumps.",
  },
};
