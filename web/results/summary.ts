import type { InputInfo, Model, ModelInfo } from 'ifc-surrogate';

import { html, type Child } from '../ui/dom.js';
import { formatCount, formatNumber, formatPercent, formatWithin } from '../ui/numbers.js';
import { capitalised, facts, notes, orderFact, rmsHeadings, table } from './parts.js';

function rangeCells({ name, low, high, kind }: InputInfo): string[] {
  const ends = [low, high].map((end) =>
    kind === 'category' ? '' : formatWithin(end, [low, high]),
  );
  return [name, ...ends];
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

function timeFact({ times, timeSpan, timeUnit }: ModelInfo): [string, string, string] {
  const span = timeSpan.map((time) => formatNumber(time)).join(' to ');
  return ['Time', `${span} ${timeUnit}`.trim(), formatCount(times.length, 'step')];
}

/** What a model is, and what it was trained on. */
export function summary(model: Model): Child[] {
  const { kind, rank, inputs, channels, levels, fidelityKind, order, training, madeOf, times } =
    model.info;
  const hasKinds = inputs.some(kindOf);
  const iterations = formatCount(training.iterations, 'iteration');
  const runs = levels.reduce((sum, level) => sum + level.runs, 0);
  const list = (title: string, lines: readonly string[]): Child =>
    lines.length > 0 &&
    html(
      'details',
      {},
      html('summary', {}, title),
      html('ul', {}, ...lines.map((line) => html('li', {}, line))),
    );
  return [
    facts([
      ['Model', kind, rank > 0 ? `rank ${rank}, ${iterations}` : iterations],
      ['Trained on', formatCount(runs, 'run'), `at ${formatCount(levels.length, 'level')}`],
      ['Output', outputOf(model), channels.join(', ')],
      ...(times.length > 0 ? [timeFact(model.info)] : []),
      orderFact(order),
    ]),
    list('How its study was read', training.notes),
    list('What it is made of', madeOf),
    notes([
      ...(training.stopReason === 'running'
        ? ['This model is from before its fit had ended.']
        : []),
      ...training.warnings,
    ]),
    html(
      'div',
      { class: 'columns' },
      table(
        'Trained ranges',
        ['Input', 'From', 'To', ...(hasKinds ? ['Kind'] : [])],
        inputs.map((input) => [...rangeCells(input), ...(hasKinds ? [kindOf(input)] : [])]),
      ),
      table(
        'Fit to the training runs (new inputs fare worse)',
        [capitalised(fidelityKind), 'Runs', 'Relative error', ...rmsHeadings(channels)],
        levels.map((level) => [
          formatNumber(level.label, 6),
          String(level.runs),
          formatPercent(level.relativeError),
          ...level.rmsError.map((rms) => formatNumber(rms)),
        ]),
      ),
    ),
  ];
}
