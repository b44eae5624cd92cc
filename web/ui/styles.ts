// Styles are strings so that a shadow root can adopt them. The default colours derive from the
// text's, and so suit a light page and a dark one.

export const themeStyles = /* css */ `
:host, :root {
  --accent: var(--ifc-accent, #2f68e0);
  --second: var(--ifc-second, #d9730d);
  --muted: var(--ifc-muted, color-mix(in srgb, currentColor 66%, transparent));
  --line: var(--ifc-line, rgb(128 134 146 / 0.32));
  --wash: var(--ifc-wash, rgb(128 134 146 / 0.11));
  --warning: var(--ifc-warning, #d9730d);
  --error: var(--ifc-error, #e0434b);
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
`;

export const drawingStyles = /* css */ `
.drawing { font-size: 11px; font-variant-numeric: tabular-nums; overflow: visible; direction: ltr; }
.drawing text { fill: var(--muted); }
.drawing line { stroke: var(--line); shape-rendering: crispEdges; }
.drawing .grid { stroke: var(--wash); }
.drawing .rule { stroke: var(--muted); stroke-dasharray: 1 3; }
.drawing .ruler { stroke: var(--muted); stroke-opacity: 0.6; shape-rendering: auto; }
.drawing .cursor { stroke: currentColor; }
.drawing .region { fill: var(--wash); }
.drawing .accent { --tone: var(--accent); }
.drawing .second { --tone: var(--second); }
.drawing .muted { --tone: var(--muted); }
.drawing path { fill: none; stroke: var(--tone); stroke-linecap: round; stroke-linejoin: round; }
.drawing .line { stroke-width: 2; }
.drawing .dashes { stroke-width: 1.5; stroke-dasharray: 3 4; }
.drawing .dots { stroke-width: 8; }
.drawing .support { fill: var(--muted); fill-opacity: 0.3; stroke: var(--muted); }
.drawing .mark { fill: var(--ifc-on-readout, white); }
.drawing .tag { fill: var(--ifc-readout, #14171ed9); }
.drawing .band { fill: var(--tone); fill-opacity: 0.16; stroke: none; }
.chart-area { position: relative; flex: 1; min-height: 9rem; }
.chart-area > svg { position: absolute; width: 100%; height: 100%; }
.legend { display: flex; flex-wrap: wrap; gap: 2px 14px; margin: 0 0 4px; padding: 0; font-size: 12px; }
.legend li { display: flex; align-items: center; gap: 6px; }
`;

export const controlStyles = /* css */ `
.slider { position: relative; display: grid; grid-template-columns: minmax(0, 1fr) auto; align-items: center; gap: 0 8px; }
.slider .name, .menu .name { max-height: 3.45em; line-height: 1.15; overflow: hidden; overflow-wrap: anywhere; font-weight: 500; }
.slider [type=range], .slider .ends, .slider .marks { grid-column: 1 / -1; direction: ltr; }
.slider .ends, .slider .marks { color: var(--muted); font-size: 11px; font-variant-numeric: tabular-nums; }
.slider .ends { display: flex; justify-content: space-between; margin-top: -4px; line-height: 13px; pointer-events: none; }
.slider.flagged { --accent: var(--warning); }
.slider [type=number] {
  width: 6.2em; padding: 1px 6px; border: 1px solid transparent; border-radius: 6px;
  background: var(--wash); color: inherit; font: inherit; font-variant-numeric: tabular-nums;
  text-align: right; appearance: textfield;
}
.slider [type=number]::-webkit-inner-spin-button { appearance: none; }
.slider [type=number]::placeholder { color: inherit; }
.slider.flagged [type=number] { border-color: var(--warning); }
.refusal {
  position: absolute; left: 0; top: calc(100% - 14px); z-index: 1; width: max-content; max-width: 16rem;
  color: var(--ifc-on-readout, white); font-size: 12px; pointer-events: none;
}
.refusal:not(:empty) { padding: 3px 8px; border-radius: 6px; background: var(--ifc-readout, #14171e); box-shadow: 0 0 0 1px var(--error); }
.slider [type=range] {
  --edge: calc(8px + var(--filled, 0) * (100% - 16px));
  display: block; width: 100%; height: 24px; margin: -2px 0 -1px; border-radius: 12px; cursor: pointer;
  appearance: none; outline-offset: 0; touch-action: pan-y;
  background: linear-gradient(to right, var(--accent) var(--edge), var(--line) var(--edge))
    center / 100% 4px no-repeat;
}
.slider [type=range]:disabled { opacity: 0.4; cursor: default; }
${['-webkit-slider-thumb', '-moz-range-thumb']
  .map(
    (thumb) => `.slider [type=range]::${thumb} {
  appearance: none; box-sizing: border-box; width: 16px; height: 16px; border-radius: 50%;
  border: 4px solid var(--accent); background: white;
}`,
  )
  .join('\n')}
.slider .marks { position: relative; height: 18px; margin: 0 8px; }
.slider .marks span { position: absolute; top: 3px; transform: translateX(-50%); line-height: 15px; white-space: nowrap; }
.slider .marks span::before {
  content: ''; position: absolute; top: -7px; left: calc(50% - 1px + var(--shift)); width: 2px; height: 6px;
  border-radius: 1px; background: var(--muted);
}
.menu { display: flex; justify-content: space-between; align-items: center; align-self: start; gap: 8px; }
.menu select { max-width: 70%; padding: 3px 6px; border: 0; border-radius: 6px; background: var(--wash); color: inherit; font: inherit; }
.menu option { background: Canvas; color: CanvasText; }
.choice { display: flex; flex-wrap: wrap; gap: 2px; padding: 2px; border-radius: 8px; background: var(--wash); }
.choice .title { align-self: center; padding: 0 6px; color: var(--muted); }
.choice label { position: relative; flex: auto; min-width: 0; cursor: pointer; }
.choice input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0; cursor: inherit; }
.choice span { display: block; padding: 3px 8px; border-radius: 6px; text-align: center; overflow-wrap: anywhere; }
.choice label:hover span { background: var(--wash); }
.choice label :checked + span { background: var(--accent); color: var(--ifc-on-accent, white); }
.choice :focus-visible + span { outline: 2px solid var(--accent); outline-offset: 2px; }
@media (forced-colors: active) {
  .slider [type=range] { appearance: auto; }
  .choice :checked + span { outline: 2px solid; }
}
`;
