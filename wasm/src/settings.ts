import { asNumber, asWhole, checkKeys, describe } from './arrays.js';

/** How the core declares an option. `key` is its name there. */
type Rule = { key: string } & (
  | { type: 'boolean' | 'choice' | 'number' | 'list' }
  | { type: 'integer'; least: number; most: number }
  | { type: 'group'; rules: Rules }
);
type Rules = Readonly<Record<string, Rule>>;

function checked(value: unknown, name: string, rule: Rule): unknown {
  if (rule.type === 'integer') return asWhole(value, name, rule.least, rule.most);
  if (rule.type === 'number') return asNumber(value, name);
  if (rule.type === 'list') {
    if (Array.isArray(value)) return value;
    throw new TypeError(`${name} must be an array, but is ${describe(value)}`);
  }
  if (rule.type === 'group') {
    checkKeys(value, Object.keys(rule.rules), `${name} key`);
    return coreSettings(value as object, rule.rules);
  }
  if (typeof value === (rule.type === 'boolean' ? 'boolean' : 'string')) return value;
  const wanted = rule.type === 'boolean' ? 'true or false' : 'text';
  throw new TypeError(`${name} must be ${wanted}, but is ${describe(value)}`);
}

/** The declared options among `options`, under the core's keys. The core has the defaults. */
export function coreSettings(options: object, rules: Rules): object {
  const given = Object.entries(rules).flatMap(([name, rule]) => {
    const value = (options as Record<string, unknown>)[name];
    return value === undefined ? [] : [[rule.key, checked(value, name, rule)]];
  });
  return Object.fromEntries(given);
}
