// Writes the TypeScript of the core's options and results. wasm/abi/schema.cpp has the form in
// which train.wasm describes them.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const HEADERS = 'core/include/ifc';
const PLAIN_TYPES = { boolean: 'boolean', integer: 'number', number: 'number', text: 'string' };

const camelCase = (key) => key.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

async function describedTypes(path) {
  const module = await WebAssembly.compile(readFileSync(path));
  const imports = {};
  for (const { module: group, name } of WebAssembly.Module.imports(module)) {
    // To the C library, anything but zero is a call that failed, and that it can do without.
    (imports[group] ??= {})[name] = () => 1;
  }
  const { exports } = await WebAssembly.instantiate(module, imports);
  exports._initialize();
  const address = exports.ifc_schema();
  const bytes = Buffer.from(exports.memory.buffer, address);
  return JSON.parse(bytes.toString('utf8', 0, bytes.indexOf(0)));
}

/** The /// comments of the public headers, under "Type" and "Type.member". */
function headerComments() {
  const comments = new Map();
  let type;
  let above = [];
  for (const file of readdirSync(HEADERS)) {
    for (const line of readFileSync(join(HEADERS, file), 'utf8').split('\n')) {
      const [code, comment] = line.split(/\/\/\/<? /);
      if (comment) above.push(comment);
      if (comment && !code.trim()) continue;
      const opened = code.match(/^(?:struct|class|enum class) (\w+)/)?.[1];
      type = opened ?? type;
      const member = code.match(/^ {2}[^(=]*? (\w+)(?: =|;)/)?.[1];
      if (opened || member) comments.set(opened ?? `${type}.${member}`, above.join(' '));
      above = [];
    }
  }
  return comments;
}

/** Gives the source of a module, from the path of train.wasm. */
export async function schemaModule(path) {
  const types = await describedTypes(path);
  const comments = headerComments();
  const doc = (text, indent = '') => (text ? `${indent}/** ${text} */\n` : '');
  const inner = (type) => (typeof type === 'string' ? type : inner(Object.values(type)[0]));

  // A model's info is frozen, and so is all that it holds.
  const frozen = new Set(['ModelInfo']);
  for (const name of frozen)
    for (const { type } of types[name]?.fields ?? []) frozen.add(inner(type));

  function typeText(type, readonly) {
    if (type.list?.nullable || type.list?.list)
      return `${readonly}(${typeText(type.list, readonly)})[]`;
    if (type.list) return `${readonly}${typeText(type.list, readonly)}[]`;
    if (type.nullable) return `${typeText(type.nullable, readonly)} | null`;
    return PLAIN_TYPES[inner(type)] ?? inner(type);
  }

  function declaration([name, { choices, fields }]) {
    const heading = `${doc(comments.get(name))}export`;
    if (choices) return `${heading} type ${name} = '${choices.join("' | '")}';`;
    const readonly = frozen.has(name) ? 'readonly ' : '';
    const members = fields.map(({ key, type, help }) => {
      const member = `${readonly}${camelCase(key)}${type.omissible ? '?' : ''}`;
      const comment = help ? `${help}.` : comments.get(`${name}.${key}`);
      return `${doc(comment, '  ')}  ${member}: ${typeText(type, readonly)};\n`;
    });
    return `${heading} interface ${name} {\n${members.join('')}}`;
  }

  function rules(name) {
    const rule = ({ key, type, least, most }) => {
      if (types[type]?.fields) return { key, type: 'group', rules: rules(type) };
      if (type === 'text') return { key, type: 'choice' };
      if (type.list) return { key, type: 'list' };
      if (type.nullable) return { key, type: type.nullable };
      if (types[type]) return { key, type: 'choice' };
      return { key, type, least, most: most && Math.min(most, Number.MAX_SAFE_INTEGER) };
    };
    return Object.fromEntries(
      types[name].fields.map((field) => [camelCase(field.key), rule(field)]),
    );
  }

  const defaults = (name) =>
    Object.fromEntries(types[name].fields.map((field) => [camelCase(field.key), field.default]));
  const numbers = types.Extrapolation.fields.map(
    ({ key, type }, i) => `${camelCase(key)}: numbers[${i}]${type === 'boolean' ? ' !== 0' : ''}`,
  );
  return [
    '// Written by wasm/schema.mjs, from the declarations in the core.',
    ...Object.entries(types).map(declaration),
    ...Object.keys(types)
      .filter((name) => name.endsWith('Options'))
      .map((name) => {
        const constant = name.replace('Options', '_RULES').toUpperCase();
        return `export const ${constant} = ${JSON.stringify(rules(name))} as const;`;
      }),
    `export const DRAW_DEFAULTS: DrawOptions = ${JSON.stringify(defaults('DrawOptions'))};`,
    `export function extrapolationAt(buffer: ArrayBuffer, address: number): Extrapolation {
  const numbers = new Float64Array(buffer, address, ${numbers.length});
  return { ${numbers.join(', ')} };
}\n`,
  ].join('\n\n');
}
