import type { VNode } from 'preact';

interface Props {
  name: string;
  words: readonly string[];
  index: number;
  onChoose: (index: number) => void;
}

/** A named menu of words. It takes a slider's place. */
export function Menu({ name, words, index, onChoose }: Props): VNode {
  return (
    <label class="menu" part="menu">
      <span class="name" title={name}>
        {name}
      </span>
      <select
        value={words[index]}
        onInput={({ currentTarget }) => onChoose(currentTarget.selectedIndex)}
      >
        {words.map((word) => (
          <option value={word}>{word}</option>
        ))}
      </select>
    </label>
  );
}
