import type { Caption, InputInfo, Model } from 'ifc-surrogate';
import type { VNode } from 'preact';

import { heading, withUnit } from '../ui/captions.js';
import { formatCount, formatNumber, formatPercent, formatWithin } from '../ui/numbers.js';
import { errorsText, Facts, Notes, orderFact, Table, type Fact } from './parts.js';

function rangeCells({ low, high, kind }: InputInfo, caption: Caption): string[] {
  const ends = [low, high].map((end) =>
    kind === 'category' ? '' : formatWithin(end, [low, high]),
  );
  return [heading(caption), ...ends];
}

function kindOf({ kind, logarithmic, categories }: InputInfo): string {
  const words = [...(kind === 'real' ? [] : [kind]), ...(logarithmic ? ['logarithmic'] : [])];
  return (kind === 'category' ? categories : words).join(', ');
}

function outputOf({ info, coords }: Model): string {
  if (coords) return `${formatCount(coords.shape[0], 'node')}, ${coords.shape[1]}-D`;
  if (info.shape.length === 1) return formatCount(info.shape[0], 'value');
  return info.shape.length > 0 ? info.shape.join(' × ') : 'scalar';
}

function timeFact({ info, captions }: Model): Fact {
  const span = info.timeSpan.map((time) => formatNumber(time)).join(' to ');
  return ['Time', withUnit(span, captions.time.unit), formatCount(info.times.length, 'step')];
}

function Folded({ title, lines }: { title: string; lines: readonly string[] }): VNode | null {
  if (lines.length === 0) return null;
  return (
    <details>
      <summary>{title}</summary>
      <ul>
        {lines.map((line) => (
          <li>{line}</li>
        ))}
      </ul>
    </details>
  );
}

/** What a model is, and what it was trained on. */
export function Summary({ model }: { model: Model }): VNode {
  const { kind, rank, inputs, levels, order, training, madeOf, times } = model.info;
  const { captions } = model;
  const channels = captions.channels.slice(0, Math.max(1, model.info.channels.length));
  const hasKinds = inputs.some(kindOf);
  const iterations = formatCount(training.iterations, 'iteration');
  const runs = levels.reduce((sum, level) => sum + level.runs, 0);
  const isUnfinished = training.stopReason === 'running';
  return (
    <>
      <Facts
        entries={[
          ['Model', kind, rank > 0 ? `rank ${rank}, ${iterations}` : iterations],
          ['Trained on', formatCount(runs, 'run'), `at ${formatCount(levels.length, 'level')}`],
          ['Output', outputOf(model), channels.map(heading).join(', ')],
          ...(times.length > 0 ? [timeFact(model)] : []),
          orderFact(order),
        ]}
      />
      <Folded title="How its study was read" lines={training.notes} />
      <Folded title="What it is made of" lines={madeOf} />
      <Notes
        lines={[
          ...(isUnfinished ? ['This model is from before its fit had ended.'] : []),
          ...training.warnings,
        ]}
      />
      <div class="columns">
        <Table
          caption="Trained ranges"
          head={['Input', 'From', 'To', ...(hasKinds ? ['Kind'] : [])]}
          rows={inputs.map((input, i) => [
            ...rangeCells(input, captions.inputs[i]),
            ...(hasKinds ? [<span class="prose">{kindOf(input)}</span>] : []),
          ])}
        />
        <Table
          caption="Fit to the training runs (new inputs fare worse)"
          head={[
            heading(captions.level),
            'Runs',
            'Relative error',
            ...(channels.length > 1 ? [] : ['RMS error']),
          ]}
          rows={levels.map((level) => [
            formatNumber(level.label, 6),
            level.runs,
            formatPercent(level.relativeError),
            ...(channels.length > 1 ? [] : [errorsText(level.rmsError, channels)]),
          ])}
        />
        {channels.length > 1 && (
          <Table
            caption="Fit to the finest of them"
            head={['Channel', 'RMS error']}
            rows={levels[levels.length - 1].rmsError.map((rms, i) => [
              channels[i].title,
              errorsText([rms], [channels[i]]),
            ])}
          />
        )}
      </div>
    </>
  );
}
