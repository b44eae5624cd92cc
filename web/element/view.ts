import { FieldPlot } from '../plot/field-plot.js';
import type { Probe } from '../plot/picture.js';
import { plotStyles } from '../plot/styles.js';
import { adoptStyles, html, setText } from '../ui/dom.js';
import { isUntrained } from '../ui/inputs.js';
import { controlStyles, drawingStyles, themeStyles } from '../ui/styles.js';
import type { Controls } from './controls.js';
import { History } from './history.js';
import { pictureOf } from './model-picture.js';
import { QuantityTiles } from './quantities.js';
import type { Result } from './result.js';

const styles = /* css */ `
:host { font-size: var(--ifc-font-size, 13px); line-height: 1.45; }
.outer { container-type: inline-size; contain-intrinsic-inline-size: 24rem; display: flex; flex: auto; min-width: 0; }
.layout { display: flex; flex-direction: column; flex: auto; gap: 12px 24px; min-width: 0; }
.figure { min-height: 5rem; }
.controls { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(13rem, 100%), 1fr)); gap: 10px 24px; align-content: start; align-items: start; }
.limit { display: flex; align-items: center; gap: 5px; accent-color: var(--accent); }
@container (width >= 38rem) {
  .layout { flex-direction: row; }
  .figure { flex: 1 1 0; }
  .controls { flex: 0 0 17rem; margin: -4px; padding: 4px; overflow-y: auto; }
}
.message {
  position: absolute; inset: 0; display: grid; place-content: center; margin: 0; padding: 1rem;
  border-radius: 8px; background: var(--wash); color: var(--muted); text-align: center;
  overflow: auto; overflow-wrap: anywhere;
}
.message:empty, .warning:empty { opacity: 0; pointer-events: none; }
.message.error { color: inherit; box-shadow: inset 0 0 0 1px var(--error); }
.warning {
  position: absolute; top: 0; left: 50%; transform: translateX(-50%); width: max-content;
  max-width: 100%; margin: 0; padding: 2px 9px; border-radius: 10px; pointer-events: none;
  background: color-mix(in srgb, var(--warning) 22%, white); color: #2b1700; font-size: 11px;
  box-shadow: 0 0 0 1px var(--warning); overflow-wrap: anywhere;
}
.flat ~ .warning:not(:empty) { position: static; transform: none; margin-top: 6px; }
.quantities { flex: none; margin-top: 8px; }
.quantities .scalar { flex: 1 1 0; padding: 6px 12px; }
.quantities strong { font-size: 1.35em; }
.time { display: grid; grid-template-columns: auto 1fr; gap: 10px; align-items: center; flex: none; margin-top: 6px; }
.play {
  display: grid; place-content: center; width: 36px; height: 36px; padding: 0; border: 0;
  border-radius: 50%; background: var(--accent); color: var(--ifc-on-accent, white); cursor: pointer;
}
.play::before { content: ''; width: 14px; height: 14px; background: currentColor; forced-color-adjust: none; clip-path: polygon(15% 0, 100% 50%, 15% 100%); }
.play.playing::before { clip-path: polygon(10% 0, 40% 0, 40% 100%, 60% 100%, 60% 0, 90% 0, 90% 100%, 10% 100%); }
.figure:has(.playing) :is(.summit, .peak) { visibility: hidden; }
.history { display: flex; flex-direction: column; flex: none; margin: 6px 0 0; }
.history figcaption { color: var(--muted); font-size: 11px; font-variant-numeric: tabular-nums; text-align: center; }
.extras { display: contents; }
`;

/** What `<ifc-field>` puts in its shadow root. */
export class FieldView {
  readonly plot: FieldPlot;
  readonly #message = html('p', { class: 'message', part: 'message', role: 'status' });
  readonly #warning = html('p', { class: 'warning', part: 'warning', role: 'status' });
  readonly #layout = html('div', { class: 'layout' });
  readonly #quantities = new QuantityTiles();
  readonly #history = new History();
  #controls: Controls | undefined;

  constructor(
    root: ShadowRoot,
    onProbe: (probe: Probe | undefined) => void,
    onPick: (probe: Probe) => void,
  ) {
    this.plot = new FieldPlot(onProbe, onPick);
    adoptStyles(root, themeStyles, drawingStyles, controlStyles, plotStyles, styles);
    this.#layout.append(
      html(
        'div',
        { class: 'figure' },
        this.plot.root,
        this.plot.caption,
        this.#warning,
        this.#history.root,
        this.#quantities.root,
        this.#message,
      ),
    );
    root.append(html('div', { class: 'outer' }, this.#layout));
  }

  setControls(controls: Controls | undefined): void {
    if (controls === this.#controls) return;
    this.#controls?.root.remove();
    this.#controls?.time?.root.remove();
    this.#controls = controls;
    if (controls) this.#layout.append(controls.root);
    if (controls?.time) this.#history.root.before(controls.time.root);
  }

  /** Takes the field away, since it no longer answers the query. */
  showMessage(text: string, isError = false): void {
    this.plot.show(undefined);
    this.#history.hide();
    this.#quantities.show(undefined);
    setText(this.#warning, '');
    setText(this.#message, text);
    this.#message.classList.toggle('error', isError);
  }

  showResult(result: Result): void {
    const { inputs, fidelityKind, where, region } = result.model.info;
    const { runsOutsideInputs, beyondFidelities, runsNearOutliers, timesOutside } =
      result.prediction.extrapolation;
    const values = result.settings.inputs;
    const outside = inputs.map(
      (input, i) => runsOutsideInputs > 0 && isUntrained(input, values[i]),
    );
    const names = inputs.filter((_, i) => outside[i]).map((input) => input.name);
    const breaksConstraint = runsOutsideInputs > 0 && names.length === 0;
    const constraints = [...where, ...region].filter((text) => text !== 'anywhere').join('; ');
    if (beyondFidelities) names.push(fidelityKind);
    if (timesOutside > 0) names.push('time');

    const picture = { ...pictureOf(result), peak: !!this.#controls };
    if (result.settings.time === undefined) this.#history.hide();
    else Object.assign(picture, this.#history.show(result, picture, !!this.#controls));
    this.plot.show(picture);
    this.#quantities.show(result);
    this.#controls?.showResult(result, picture, outside);
    setText(this.#message, '');
    const warnings = [
      ...(names.length > 0 ? [`Outside the trained range: ${names.join(', ')}`] : []),
      ...(breaksConstraint
        ? [`Outside the trained region${constraints && ': '}${constraints}`]
        : []),
      ...(runsNearOutliers > 0 ? ['Near a training run that no other bears out'] : []),
    ];
    setText(this.#warning, warnings.join('. '));
  }
}
