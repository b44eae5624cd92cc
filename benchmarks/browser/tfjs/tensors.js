/** The tensors of a safetensors file, as typed arrays with a `shape`, for a model of one part. */
export function readTensors(bytes) {
  const start = 8 + Number(new DataView(bytes.buffer).getBigUint64(0, true));
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(8, start)));
  delete header.__metadata__;
  const entries = Object.entries(header).map(([name, { dtype, shape, data_offsets }]) => {
    const data = bytes.buffer.slice(...data_offsets.map((offset) => start + offset));
    const values = dtype === 'F64' ? new Float64Array(data) : new Float32Array(data);
    return [name.replace('output.0.', ''), Object.assign(values, { shape })];
  });
  return Object.fromEntries(entries);
}

export function rowsOf(matrix) {
  const [count, width] = matrix.shape;
  return Array.from({ length: count }, (_, i) => [...matrix.subarray(i * width, (i + 1) * width)]);
}
