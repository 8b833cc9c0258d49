/** `a.b` with a value, as it is written among options: `a: { b: value }`. */
export const spellOption = (path: string, value: string): string =>
  path
    .split('.')
    .reduceRight((inner, name, index) => (index === 0 ? `${name}: ${inner}` : `{ ${name}: ${inner} }`), value);
