import type { ModelKind } from 'ifc-surrogate';

export const modelKinds: { kind: ModelKind; title: string; meaning: string }[] = [
  {
    kind: 'gpode',
    title: 'Default (gpode)',
    meaning:
      'An ensemble of kernel regressions from mesh to mesh, with a neural ODE only where held-out runs favour it.',
  },
  {
    kind: 'gpode-plain',
    title: 'Plain (gpode-plain)',
    meaning:
      "The paper's IFC-GPODE, integrated exactly: a neural ODE in the fidelity, and a Gaussian process for the basis.",
  },
  {
    kind: 'ode2',
    title: 'Two ODEs (ode2)',
    meaning:
      "The paper's IFC-ODE2: one neural ODE for the coefficients, and a second for the basis.",
  },
  {
    kind: 'gpode-svi',
    title: 'Variational (gpode-svi)',
    meaning:
      'IFC-GPODE as the paper trains it, by stochastic variational inference. It is slow and rough.',
  },
];
