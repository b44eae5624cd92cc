// The predicting module is packed with LZMA, which browsers cannot unpack: it is a sixth smaller
// than with gzip, and every library for it weighs more than half of that gain.

const SIGN = 1 << 31;
const models = (count: number): Uint16Array => new Uint16Array(count).fill(1024);
/** Stands for the bits that are coded without a model. */
const EVEN = models(1);

/** Unpacks a trusted `.lzma` file whose header gives its size. */
export function unpackLzma(file: Uint8Array): Uint8Array<ArrayBuffer> {
  const header = new DataView(file.buffer, file.byteOffset);
  const contextBits = file[0] % 9;
  const literalPlaces = (1 << (Math.floor(file[0] / 9) % 5)) - 1;
  const places = (1 << Math.floor(file[0] / 45)) - 1;
  const out = new Uint8Array(header.getUint32(5, true));

  // The range and the code. Signed, in an array, their 32 bits are never boxed.
  const coder = Int32Array.of(-1, header.getInt32(14));
  let next = 18;
  const bit = (odds: Uint16Array, at: number): number => {
    let range = coder[0];
    let code = coder[1];
    const chance = odds[at];
    const bound = odds === EVEN ? range >>> 1 : Math.imul(range >>> 11, chance);
    const value = (code ^ SIGN) < (bound ^ SIGN) ? 0 : 1;
    code = (code - (bound & -value)) | 0;
    range = value && odds !== EVEN ? (range - bound) | 0 : bound;
    odds[at] = value ? chance - (chance >> 5) : chance + ((2048 - chance) >> 5);
    if (range >>> 24 === 0) {
      range <<= 8;
      code = (code << 8) | file[next++];
    }
    coder[0] = range;
    coder[1] = code;
    return value;
  };
  const highFirst = (odds: Uint16Array, start: number, bits: number): number => {
    let node = 1;
    while (node < 1 << bits) node = 2 * node + bit(odds, start + node);
    return node - (1 << bits);
  };
  const lowFirst = (odds: Uint16Array, start: number, bits: number): number => {
    const reversed = highFirst(odds, start, bits);
    let value = 0;
    for (let i = 0; i < bits; i++) value = 2 * value + ((reversed >> i) & 1);
    return value;
  };

  const [isMatch, kinds, isLong, slots, lowBits, lastBits, newLengths, oldLengths] = Array.from(
    { length: 8 },
    () => models(520),
  );
  const literals = models(0x300 * (literalPlaces + 1) * 2 ** contextBits);
  const lengthBy = (odds: Uint16Array, place: number): number => {
    if (!bit(odds, 512)) return highFirst(odds, 8 * place, 3);
    return bit(odds, 513) ? 16 + highFirst(odds, 256, 8) : 8 + highFirst(odds, 128 + 8 * place, 3);
  };
  const newDistance = (length: number): number => {
    const slot = highFirst(slots, 64 * Math.min(length, 3), 6);
    if (slot < 4) return slot;
    const bits = (slot >> 1) - 1;
    let distance = (2 | (slot & 1)) << bits;
    if (slot < 14) return distance + lowFirst(lowBits, distance - slot, bits);
    for (let i = bits - 1; i >= 4; i--) distance += bit(EVEN, 0) << i;
    return distance + lowFirst(lastBits, 0, 4);
  };

  const recent = new Int32Array(4);
  const putFirst = (distance: number, age: number): void => {
    for (; age > 0; age--) recent[age] = recent[age - 1];
    recent[0] = distance;
  };
  for (let at = 0, state = 0; at < out.length;) {
    const place = at & places;
    const wasLiteral = state < 7;
    if (!bit(isMatch, 16 * state + place)) {
      const start =
        0x300 *
        (((at & literalPlaces) << contextBits) + (at ? out[at - 1] >> (8 - contextBits) : 0));
      // After a match, the byte that would have come next guides the bits while they agree with it.
      let guide = wasLiteral ? 0 : out[at - recent[0] - 1];
      let node = 1;
      for (let agrees = !wasLiteral; node < 256;) {
        const expected = ((guide <<= 1) >> 8) & 1;
        const value = bit(literals, start + node + (agrees ? 256 << expected : 0));
        node = 2 * node + value;
        agrees &&= value === expected;
      }
      out[at++] = node;
      state = Math.max(0, state - (state < 10 ? 3 : 6));
      continue;
    }
    let length = 1;
    if (!bit(kinds, state)) {
      length = 2 + lengthBy(newLengths, place);
      putFirst(newDistance(length - 2), 3);
      state = wasLiteral ? 7 : 10;
    } else {
      let age = 0;
      while (age < 3 && bit(kinds, 12 * (age + 1) + state)) age++;
      putFirst(recent[age], age);
      if (age > 0 || bit(isLong, 16 * state + place)) length = 2 + lengthBy(oldLengths, place);
      state = wasLiteral ? (length > 1 ? 8 : 9) : 11;
    }
    for (; length > 0; length--, at++) out[at] = out[at - recent[0] - 1];
  }
  return out;
}
