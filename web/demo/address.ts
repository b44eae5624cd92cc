/** Browsers refuse more than about ten changes of address a second. */
const pause = 120;

/** Keeps the address bar in step with the page. */
export class Address {
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(readonly link: () => string) {}

  /** At once, unless that would be too soon after the last. */
  update(): void {
    if (this.#timer !== undefined || this.link() === location.hash) return;
    history.replaceState(null, '', this.link());
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      this.update();
    }, pause);
  }

  /** Makes a change that Back undoes. */
  visit(change: () => void): void {
    const left = this.link();
    history.replaceState(null, '', left);
    history.pushState(null, '', left);
    change();
    history.replaceState(null, '', this.link());
  }
}
