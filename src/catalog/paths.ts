function joined(starts: readonly string[], ends: readonly string[]): string[] {
  const all: string[] = [];
  starts.forEach((start) => ends.forEach((end) => all.push(start + end)));
  return all;
}

/** `a.{b,c}` gives `a.b` and `a.c`. Groups may follow one another or nest, and an alternative may be empty. */
export function expand(pattern: string): string[] {
  if (!pattern.includes('{')) return [pattern];
  const tokens = pattern.split(/([{,}])/).reverse();
  const alternatives = (): string[] => {
    const done: string[] = [];
    let open = [''];
    for (let token = tokens.pop(); token !== undefined && token !== '}'; token = tokens.pop()) {
      if (token === ',') {
        done.push(...open);
        open = [''];
      } else if (token !== '') open = joined(open, token === '{' ? alternatives() : [token]);
    }
    return done.concat(open);
  };
  return [...new Set(alternatives())];
}

const STEP = /[.([]/g;

/** The paths that lead to this one, from its root to itself. */
export function prefixesOf(path: string): string[] {
  return [...Array.from(path.matchAll(STEP), (step) => path.slice(0, step.index)), path];
}

/** The path without its last step; empty for a root. */
export const parentOf = (path: string): string =>
  path.slice(0, Math.max(0, path.lastIndexOf('.'), path.lastIndexOf('('), path.lastIndexOf('[')));

export function rootOf(path: string): string {
  const end = path.search(STEP);
  return end < 0 ? path : path.slice(0, end);
}

export const lastMemberOf = (path: string): string => path.slice(path.lastIndexOf('.') + 1);

/** `Api` for `v1.LogsApi`. */
export const lastWordOf = (path: string): string => /[A-Z][a-z]+$/.exec(path)?.[0] ?? '';

export const packageNameOf = (specifier: string): string =>
  specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
