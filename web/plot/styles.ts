export const plotStyles = /* css */ `
:host { display: flex; min-width: 0; }
.figure {
  container-type: inline-size; contain-intrinsic-inline-size: 24rem; position: relative;
  display: flex; flex-direction: column; flex: auto; min-width: 0; min-height: 0;
}
.plot { position: relative; flex: auto; min-height: 0; border-radius: 4px; }
.plot.flat { flex: none; }
.plot:not(.flat) { contain: size layout; }
.plot:not(.flat) { height: var(--ifc-plot-height, min(100cqw - 50px, 26rem)); max-height: var(--tallest, none); }
@container (width < 210px) {
  .plot:not(.flat) { height: var(--ifc-plot-height, calc(100cqw + 26px)); }
}
.plot * { pointer-events: none; }
.plot { touch-action: pan-x pan-y; user-select: none; }
.plot.free { touch-action: none; cursor: grab; }
/* An upward swipe over a solid still scrolls the page, until the solid has been touched. */
.plot.solid:not(:focus) { touch-action: pan-y; }
.plot.solid .frame { box-shadow: none; }
/* An outline keeps a solid of the page's own colour apart from it. */
.plot.solid .field { filter: drop-shadow(0 0 0.7px var(--muted)); }
.help {
  position: absolute; left: 0; bottom: 0; max-width: 100%; padding: 1px 7px; border-radius: 6px; font-size: 11px;
  background: var(--ifc-readout, #14171e); color: var(--ifc-on-readout, white); display: none;
}
.plot:focus-visible .help:not(:empty) { display: block; }
@media (hover: hover) {
  @container (width >= 32rem) {
    .plot.solid:not(:focus-visible) .help { display: block; padding: 0; background: none; color: var(--muted); }
  }
}
.failure { display: grid; gap: 6px; justify-items: center; }
.plot .failure, .plot .failure * { pointer-events: auto; }
.failure summary { font-size: 11px; cursor: pointer; }
.plain {
  padding: 3px 10px; border: 0; border-radius: 6px; background: var(--wash); color: inherit; font: inherit;
  box-shadow: inset 0 0 0 1px var(--line); cursor: pointer;
}
.tools { position: absolute; display: flex; gap: 2px; opacity: 0; transition: opacity 0.15s; }
.plot:is(:hover, :focus-within, .free) .tools { opacity: 1; }
.plot .tools button {
  width: 24px; height: 24px; padding: 0; border: 0; border-radius: 6px; background: #14171e99;
  color: white; font: 15px/1 system-ui, sans-serif; cursor: pointer;
}
.plot:is(:hover, :focus-within, .free) .tools button { pointer-events: auto; }
.summit {
  position: absolute; width: 7px; height: 7px; margin: -3.5px; transform: rotate(45deg);
  background: white; box-shadow: 0 0 0 1px black;
}
.pin {
  position: absolute; margin: -6px; border-radius: 50%; border: 3px solid var(--second);
  box-shadow: 0 0 0 1.5px white, inset 0 0 0 1px white;
}
.peak {
  margin: 2px 0 0; color: var(--muted); font-size: 11px; font-variant-numeric: tabular-nums;
  text-align: center; overflow: hidden; flex: none; height: 1.3em; line-height: 1.3; contain: strict;
}
@container (width < 32rem) { .peak { height: 2.6em; } }
@container (width < 16rem) { .peak { height: 5.2em; } }
.peak::before { content: '◇ '; }
.peak:empty { display: none; }
.wait { position: absolute; inset: 0; display: grid; place-content: center; padding: 1rem; color: var(--muted); text-align: center; }
.wait:empty { display: none; }
.plot > svg, .frame, .frame canvas, .bar, .ring, .readout { position: absolute; }
.plot > svg { left: 0; top: 0; width: 100%; height: 100%; contain: size layout; }
.frame { overflow: hidden; }
.frame, .bar { border-radius: 2px; box-shadow: 0 0 0 1px var(--wash); }
.cells { image-rendering: pixelated; }
.ring {
  left: var(--x); top: var(--y); width: 10px; height: 10px; margin: -5px; border-radius: 50%;
  border: 2px solid white; box-shadow: 0 0 0 1px black;
}
.readout {
  left: var(--x); top: var(--y); z-index: 1; padding: 3px 8px; border-radius: 6px;
  transform: translate(calc(-100% * var(--across)), calc(-100% - 10px));
  background: var(--ifc-readout, #14171eeb); color: var(--ifc-on-readout, white);
  font-size: 11px; line-height: 1.45; font-variant-numeric: tabular-nums; white-space: pre;
}
.readout.below { transform: translate(calc(-100% * var(--across)), 10px); }
.readout::first-line { font-size: 13px; font-weight: 600; }
.readout:empty { opacity: 0; left: 0; top: 0; padding: 0; }
.scalars { display: flex; flex-wrap: wrap; gap: 8px; }
.scalar { display: grid; flex: auto; min-width: 8rem; padding: 12px 14px; border-radius: 8px; background: var(--wash); overflow-wrap: anywhere; }
.scalar strong { font-size: 1.7em; font-weight: 600; font-variant-numeric: tabular-nums; }
.scalar span { color: var(--muted); }
`;
