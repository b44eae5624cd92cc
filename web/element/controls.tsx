import type { Model } from 'ifc-surrogate';
import type { VNode } from 'preact';

import { kindOf } from '../plot/geometry.js';
import { squeeze } from '../plot/picture.js';
import { heading, views } from '../ui/captions.js';
import { Choice } from '../ui/choice.js';
import { Menu } from '../ui/menu.js';
import { rangeOf } from '../ui/numbers.js';
import { Slider } from '../ui/slider.js';
import { allChannels } from './channels.js';
import type { Design } from './scene.js';
import type { Choose, FileKind, Settings } from './settings.js';
import { CutControls, DeformControls } from './shape-controls.js';

export interface ControlProps {
  model: Model;
  settings: Settings;
  /** Undefined if the prediction has failed. */
  design: Design | undefined;
  choose: Choose;
  save: (kind: FileKind) => void;
}

/** More channels than this go in a menu. */
const mostButtons = 4;

function InputControls({ model, settings: { inputs }, design, choose }: ControlProps): VNode[] {
  return model.info.inputs.map(({ low, high, kind, logarithmic, categories, values }, i) => {
    const name = heading(model.captions.inputs[i]);
    const set = (value: number, done = true): void =>
      choose({ inputs: inputs.with(i, value).join() }, done);
    return kind === 'category' ? (
      <Menu
        name={name}
        words={categories}
        index={values.indexOf(inputs[i])}
        onChoose={(index) => set(values[index])}
      />
    ) : (
      <Slider
        name={name}
        ends={[low, high]}
        log={logarithmic}
        integer={kind === 'whole'}
        value={inputs[i]}
        flagged={design?.untrained[i]}
        onInput={set}
      />
    );
  });
}

/** From the coarsest level to twice as fine as the finest, or to half the span past it. */
function FidelityControls({ model, settings, design, choose }: ControlProps): VNode {
  const { fidelityKind: kind, levels, hasLimit } = model.info;
  const marks = levels.map((level) => level.label);
  const [coarsest, finest] = [marks[0], marks[marks.length - 1]];
  const beyond = { mesh: 2 * finest, spacing: finest / 2, fidelity: 1.5 * finest - coarsest / 2 };
  const limit = kind === 'spacing' ? 0 : Infinity;
  return (
    <>
      <Slider
        name={heading(model.captions.level)}
        ends={[coarsest, beyond[kind]]}
        log={kind !== 'fidelity'}
        marks={marks}
        value={settings.label}
        flagged={design?.result.prediction.extrapolation.beyondFidelities}
        onInput={(value, done) => choose({ [kind]: `${value}` }, done)}
      />
      {hasLimit && kind !== 'fidelity' && (
        <label class="limit">
          <input
            type="checkbox"
            checked={settings.label === limit}
            onInput={() => choose({ [kind]: `${settings.label === limit ? finest : limit}` })}
          />
          Converged limit
        </label>
      )}
    </>
  );
}

function ChannelControl({ model, settings, choose }: ControlProps): VNode {
  const names = allChannels(model.info);
  const titles = model.captions.channels.map(({ title }) => title);
  return names.length > mostButtons ? (
    <Menu
      name="Channel"
      words={titles}
      index={settings.channel}
      onChoose={(index) => choose({ channel: names[index] })}
    />
  ) : (
    <Choice
      name="Channel"
      options={names.map((name, i) => [name, titles[i]])}
      value={names[settings.channel]}
      onChoose={(channel) => choose({ channel })}
    />
  );
}

function CompareControls({
  settings: { compare, inputs, reference },
  choose,
}: ControlProps): VNode {
  const pin = { reference: inputs.join() };
  return (
    <div class="group">
      <Choice
        titled
        name="Compare"
        options={[
          ['none', 'no'],
          ['side', 'both'],
          ['difference', 'difference'],
        ]}
        value={compare}
        onChoose={(how) => choose({ compare: how, ...(compare === 'none' && pin) })}
      />
      {compare !== 'none' && (
        <button
          type="button"
          class="plain pin-design"
          aria-disabled={pin.reference === reference.join()}
          onClick={() => choose(pin)}
        >
          Make this design the reference
        </button>
      )}
    </div>
  );
}

/** A browser would scroll the page to centre the control that Tab has reached. */
function keepPictureInView({ target }: FocusEvent): void {
  const control = target as HTMLElement;
  if (!control.matches(':focus-visible')) return;
  for (const own of [control.closest('.layout'), control])
    own?.scrollIntoView({ block: 'nearest' });
}

/** The sliders and switches of one model. */
export function Controls(props: ControlProps): VNode {
  const { model, settings, design, choose, save } = props;
  const picture = design && squeeze(design.picture);
  const kind = picture && kindOf(picture);
  const isPositiveLine = picture && kind === 'line' && rangeOf(picture.values)[0] > 0;
  const files: FileKind[] =
    kind === 'scalars' ? ['picture', 'numbers'] : ['picture', 'numbers', 'field'];
  return (
    <div class="controls" part="controls" onFocusIn={keepPictureInView}>
      {InputControls(props)}
      {model.info.levels.length > 1 && <FidelityControls {...props} />}
      {model.info.shape.length > 0 && allChannels(model.info).length > 1 && (
        <ChannelControl {...props} />
      )}
      {kind !== 'scalars' && (
        <Choice
          name="View"
          options={views}
          value={settings.view}
          onChoose={(view) => choose({ view })}
        />
      )}
      {picture && <CutControls picture={picture} choose={choose} />}
      {design && <DeformControls result={design.result} choose={choose} />}
      {(isPositiveLine || picture?.scale === 'log' || settings.look.scale) && (
        <Choice
          titled
          name="Scale"
          options={[
            ['linear', 'linear'],
            ['log', 'logarithmic'],
          ]}
          value={picture?.scale ?? 'linear'}
          onChoose={(scale) => choose({ scale })}
        />
      )}
      <CompareControls {...props} />
      {design && (
        <div class="saving" part="saving" role="group" aria-label="Save">
          <span>Save</span>
          {files.map((file) => (
            <button type="button" class="plain" name={file} onClick={() => save(file)}>
              {file}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
