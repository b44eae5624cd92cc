export const fieldStyles = /* css */ `
:host { font-size: var(--ifc-font-size, 13px); line-height: 1.45; }
.outer { container-type: inline-size; contain-intrinsic-inline-size: 24rem; display: flex; flex: auto; min-width: 0; }
.layout { display: flex; flex-direction: column; flex: auto; gap: 8px 24px; min-width: 0; }
/* The whole fits the screen, and the controls scroll within it, so that the picture stays in view. */
.layout.controlled { max-height: var(--ifc-max-height, calc(100svh - 1rem)); --tallest: 36svh; }
.layout.controlled.timed { --tallest: 24svh; }
.figure { min-height: 5rem; }
.panes { display: flex; flex: auto; gap: 4px 12px; min-height: 0; flex-direction: row-reverse; }
.pane { container-type: inline-size; display: flex; flex-direction: column; flex: 1 1 0; min-width: 0; }
.pane > .mount { display: contents; }
.pane .heading { margin: 0; height: 2.6em; line-height: 1.3; overflow: hidden; font-size: 12px; font-weight: 500; text-align: center; }
@container (width < 16rem) { .pane .heading { height: 5.2em; font-size: 11px; } }
.controls {
  display: grid; grid-template-columns: repeat(auto-fill, minmax(min(13rem, 100%), 1fr)); gap: 5px 24px;
  align-content: start; align-items: start; flex-shrink: 1000; min-height: 8rem; margin: -4px; padding: 4px; overflow: hidden auto;
  scrollbar-width: thin;
}
.limit { display: flex; align-items: center; gap: 5px; accent-color: var(--accent); }
.group { display: grid; gap: 4px; }
.plain[aria-disabled=true] { color: var(--muted); cursor: default; }
.saving { display: flex; align-items: center; gap: 4px; }
.saving span { padding: 0 4px 0 8px; color: var(--muted); }
.saving button { flex: auto; }
@container (width >= 38rem) {
  .layout { flex-direction: row; }
  .layout.controlled { --tallest: calc(100svh - 10rem); }
  .layout.controlled.timed { --tallest: calc(100svh - 23rem); }
  .figure { flex: 1 1 0; }
  .controls { flex: 0 0 17rem; }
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
  box-shadow: 0 0 0 1px var(--warning); overflow-wrap: anywhere; z-index: 1;
}
.warning p { margin: 0; }
.warning p::first-letter { text-transform: uppercase; }
.panes:has(.heading) ~ .warning { top: 2.9em; }
.panes:has(.flat) ~ .warning:not(:empty) { position: static; transform: none; margin-top: 6px; }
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
.history .chart-area { min-height: min(9rem, 16svh); }
.history figcaption { color: var(--muted); font-size: 11px; font-variant-numeric: tabular-nums; text-align: center; }
@media print {
  .layout.controlled { max-height: none; --tallest: 24rem; }
  .saving, .help, .group, .tools { display: none; }
}
`;
