import { html } from './dom.js';

let groups = 0;

/** One choice among a few, as a row of radio buttons. */
export class Choice<Value extends string> {
  readonly root: HTMLElement;
  readonly #radios: HTMLInputElement[] = [];

  constructor(
    name: string,
    options: readonly (readonly [value: Value, label: string])[],
    onChoose: (value: Value) => void,
    { titled = false } = {},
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
    this.root = html('div', attributes, titled && html('div', { class: 'title' }, name), ...labels);
  }

  select(value: Value): void {
    for (const radio of this.#radios) radio.checked = radio.value === value;
  }
}
