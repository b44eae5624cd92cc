import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

import type { FieldPlot } from '../plot/field-plot.js';
import { heading } from '../ui/captions.js';
import { Chart } from '../ui/chart-view.js';
import { LoadFailure } from '../ui/load-failure.js';
import { Slider } from '../ui/slider.js';
import { Tile } from '../ui/tile.js';
import { Controls, type ControlProps } from './controls.js';
import type { Pane, Scene } from './scene.js';

export interface ViewProps {
  /** For the design, and for any reference. */
  plots: readonly FieldPlot[];
  scene: Scene | undefined;
  /** Takes the place of the field. */
  message?: { text: string; isError?: boolean; ofLoading?: boolean } | undefined;
  warnings: string[];
  controls: (ControlProps & { togglePlay: () => void }) | undefined;
  retry: () => void;
}

function PlotPane({ plot, pane }: { plot: FieldPlot; pane: Pane | undefined }): VNode {
  const mount = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => mount.current?.append(plot.root, plot.caption), [plot]);
  return (
    <div class="pane">
      {pane?.heading && (
        <p class="heading" part="heading">
          {pane.heading}
        </p>
      )}
      <div ref={mount} class="mount" />
    </div>
  );
}

function TimeBar(props: NonNullable<ViewProps['controls']>): VNode {
  const { model, settings, design, choose, togglePlay } = props;
  const playing = settings.play > 0;
  const verb = playing ? 'Pause' : 'Play';
  return (
    <div class="time" part="time">
      <button
        type="button"
        class={playing ? 'play playing' : 'play'}
        part="play"
        title={verb}
        aria-label={verb}
        onClick={togglePlay}
      />
      {/* A box that is rewritten at every frame could not be typed in. */}
      <div onFocusIn={() => playing && togglePlay()}>
        <Slider
          name={heading(model.captions.time)}
          ends={[model.info.timeSpan[0], model.info.timeSpan[1]]}
          value={settings.time ?? NaN}
          flagged={!!design?.result.prediction.extrapolation.timesOutside}
          onInput={(time, done) => choose({ time: `${time}`, play: '0' }, done)}
        />
      </div>
    </div>
  );
}

function HistoryChart({ scene, hints }: { scene: Scene; hints: boolean }): VNode | null {
  const { trace, result } = scene.design;
  if (!trace?.series) return null;
  const { captions } = result.model;
  const { channel, time, probe } = result.settings;
  const theirs = scene.reference?.trace?.series?.[1];
  const series = trace.series.concat(
    theirs ? { ...theirs, name: 'Reference', mark: 'dashes', tone: 'muted' } : [],
  );
  const [x, y] = [captions.time, captions.channels[channel]].map((own) => ({
    title: heading(own),
  }));
  return (
    <figure class="history" part="history">
      <figcaption>
        At {trace.place}, with its 95% band{hints && !probe && '. Click the plot to move it'}
      </figcaption>
      <Chart description="The history at the probe" spec={{ x, y, series, cursor: time }} />
    </figure>
  );
}

function QuantityTiles({ scene, retry }: { scene: Scene; retry: () => void }): VNode | null {
  const { figures, problem } = scene.design.quantities;
  if (scene.design.result.settings.quantities.length === 0) return null;
  return (
    <div class="scalars quantities" part="quantities">
      {figures.map((figure, i) => (
        <Tile {...figure} reference={scene.reference?.quantities.figures[i]?.value} />
      ))}
      {problem && (
        <div class="scalar" role="status">
          {problem.ofLoading ? (
            <LoadFailure subject="The figures" cause={problem.cause} retry={retry} />
          ) : (
            problem.cause
          )}
        </div>
      )}
    </div>
  );
}

/** What `<ifc-field>` puts in its shadow root. */
export function FieldView({ plots, scene, message, warnings, controls, retry }: ViewProps): VNode {
  const isTimed = controls?.settings.time !== undefined;
  const classes = ['layout', controls && 'controlled', isTimed && 'timed'];
  return (
    // The element reports its controls' events in its own terms.
    <div class="outer" onInput={(event) => event.stopPropagation()}>
      <div class={classes.filter(Boolean).join(' ')}>
        <div class="figure">
          <div class="panes">
            {plots.slice(0, scene?.panes.length ?? 1).map((plot, k) => (
              <PlotPane plot={plot} pane={scene?.panes[k]} />
            ))}
          </div>
          <div class="warning" part="warning" role="status">
            {warnings.map((line) => (
              <p>{line}</p>
            ))}
          </div>
          {controls && isTimed && <TimeBar {...controls} />}
          {scene && <HistoryChart scene={scene} hints={!!controls} />}
          {scene && <QuantityTiles scene={scene} retry={retry} />}
          <div class={message?.isError ? 'message error' : 'message'} part="message" role="status">
            {message?.ofLoading ? (
              <LoadFailure subject="The model" cause={message.text} retry={retry} />
            ) : (
              message?.text
            )}
          </div>
        </div>
        {controls && <Controls {...controls} />}
      </div>
    </div>
  );
}
