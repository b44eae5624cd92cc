// The settings of a fit, and its progress.
import type { ModelKind } from 'ifc-surrogate';
import type { ComponentChildren, VNode } from 'preact';

import { Chart } from '../ui/chart-view.js';
import { NumberBox } from '../ui/number-box.js';
import { mostRank, mostSeed, type FitSettings, type Training } from './fit.js';
import { isWhole } from './link.js';
import { modelKinds } from './model-kinds.js';

export const wholeFrom =
  (low: number, high: number) =>
  (value: number): string | undefined =>
    isWhole(value, low, high) ? undefined : `Give a whole number from ${low} to ${high}.`;

interface CheckProps {
  id: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
  children: ComponentChildren;
}

export function Check({ id, checked, onChange, children }: CheckProps): VNode {
  return (
    <label class="check">
      <input id={id} type="checkbox" checked={checked} onInput={() => onChange(!checked)} />
      {children}
    </label>
  );
}

interface FormProps {
  fit: FitSettings;
  /** Whether the fit with these settings has ended without a neural ODE. */
  hasNoNetwork: boolean;
  onChange: (fit: FitSettings) => void;
}

export function FitForm({ fit, hasNoNetwork, onChange }: FormProps): VNode {
  const set = (changes: Partial<FitSettings>): void => onChange({ ...fit, ...changes });
  return (
    <>
      <div class="fields">
        <label>
          Model
          <select
            id="kind"
            value={fit.kind}
            onInput={({ currentTarget }) => set({ kind: currentTarget.value as ModelKind })}
          >
            {modelKinds.map(({ kind, title }) => (
              <option value={kind}>{title}</option>
            ))}
          </select>
        </label>
        <label>
          Rank
          <NumberBox
            id="rank"
            text={`${fit.rank}`}
            refuse={wholeFrom(1, mostRank)}
            onEnter={(rank) => set({ rank })}
          />
        </label>
        <label>
          Seed
          <NumberBox
            id="seed"
            text={`${fit.seed}`}
            refuse={wholeFrom(0, mostSeed)}
            onEnter={(seed) => set({ seed })}
          />
        </label>
      </div>
      <Check id="fast" checked={fit.fast} onChange={(fast) => set({ fast })}>
        Quick, rougher fit
      </Check>
      <Check id="aligned" checked={fit.aligned} onChange={(aligned) => set({ aligned })}>
        Align features that move
      </Check>
      <small id="kind-note">
        {modelKinds.find(({ kind }) => kind === fit.kind)?.meaning}
        {hasNoNetwork && ' This fit kept none, so its rank had no effect.'}
      </small>
    </>
  );
}

export function FitProgress({ status, fraction }: { status: string; fraction: number }): VNode {
  return (
    <div>
      <progress id="progress" aria-label="Progress of training" value={fraction} />
      <small id="training-status">{status}</small>
    </div>
  );
}

export function trainingStatus(news: Training | undefined): { status: string; fraction: number } {
  const last = news?.losses.at(-1);
  return {
    status: last ? `Training: iteration ${last.iteration}` : 'Training…',
    fraction: last?.fraction ?? 0,
  };
}

export function LossChart({ losses = [] }: Partial<Training>): VNode {
  const [x, y] = [losses.map((own) => own.iteration), losses.map((own) => own.loss)];
  return (
    <div id="loss-chart">
      <Chart
        description="The loss against the iteration"
        spec={{
          x: { title: 'Iteration', fallback: [0, 100] },
          y: { title: 'Loss', fallback: [0, 1] },
          series: [{ mark: 'line', x, y }],
        }}
      />
    </div>
  );
}
