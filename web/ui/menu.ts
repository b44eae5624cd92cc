import { html } from './dom.js';

/** A named menu of words, each of which stands for a number. It takes a slider's place. */
export class Menu {
  readonly root: HTMLElement;
  readonly #select: HTMLSelectElement;
  readonly #values: readonly number[];

  constructor(
    name: string,
    words: readonly string[],
    values: readonly number[],
    onChoose: () => void,
  ) {
    this.#values = values;
    this.#select = html('select', {}, ...words.map((word) => html('option', {}, word)));
    this.#select.addEventListener('input', (event) => {
      event.stopPropagation();
      onChoose();
    });
    const title = html('span', { class: 'name', title: name }, name);
    this.root = html('label', { class: 'menu', part: 'menu' }, title, this.#select);
  }

  get value(): number {
    return this.#values[this.#select.selectedIndex];
  }

  set value(value: number) {
    this.#select.selectedIndex = this.#values.indexOf(value);
  }
}
