declare module '*.wasm' {
  /** The module, compressed, in base64: wasm/build.mjs embeds it so that no bundler can lose it. */
  const packed: string;
  export default packed;
}
