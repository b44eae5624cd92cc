import { html, setText } from './dom.js';

let groups = 0;

/** One choice among a few, as a row of radio buttons. */
export class Choice<Value extends string> {
  readonly root: HTMLElement;
  readonly #radios: HTMLInputElement[] = [];

  constructor(
    name: string,
    options: readonly (readonly [value: Value, label: string])[],
    onChoose: (value: Value) => void,
  ) {
    const group = `choice-${groups++}`;
    const labels = options.map(([value, label]) => {
      const radio = html('input', { type: 'radio', name: group, value });
      radio.addEventListener('input', (event) => {
        event.stopPropagation();
        onChoose(value);
      });
      this.#radios.push(radio);
      return html('label', {}, radio, html('span', {}, label));
    });
    const attributes = { class: 'choice', part: 'choice', role: 'radiogroup', 'aria-label': name };
    this.root = html('div', attributes, ...labels);
  }

  rename(labelOf: (index: number) => string): void {
    this.root.querySelectorAll('span').forEach((span, index) => setText(span, labelOf(index)));
  }

  select(value: Value): void {
    for (const radio of this.#radios) radio.checked = radio.value === value;
  }
}
