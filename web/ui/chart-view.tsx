import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

import { drawChart, type ChartSpec } from './chart.js';
import { useSize } from './size.js';

const samples = { line: 'M1,6H17', dashes: 'M1,6H17', dots: 'M9,6h0', band: 'M0,0H18V12H0Z' };

/** A chart with a legend, which follows the size of its container. */
export function Chart({ spec, description }: { spec: ChartSpec; description: string }): VNode {
  const [area, width, height] = useSize<HTMLDivElement>();
  const drawing = useRef<SVGSVGElement>(null);
  useLayoutEffect(() => {
    if (drawing.current && width > 0) drawChart(drawing.current, { width, height }, spec);
  });
  const named = spec.series.filter((series) => series.name);
  return (
    <>
      {named.length > 0 && (
        <ul class="legend">
          {named.map(({ name, mark, tone = 'accent' }) => (
            <li>
              <svg class="drawing" width={18} height={12}>
                <path class={`${mark} ${tone}`} d={samples[mark]} />
              </svg>
              {name}
            </li>
          ))}
        </ul>
      )}
      <div ref={area} class="chart-area">
        <svg ref={drawing} class="drawing" role="img" aria-label={description} />
      </div>
    </>
  );
}
