import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const only = (rules: string[]) => rules.flatMap((rule) => ['--rule', rule]);

/** `file:line rule` for each rule that a `// reports a, b` comment names, in a file or folder below `root`. `// strict reports` counts under that preset. */
export function marksIn(root: string, name: string, preset: 'recommended' | 'strict' = 'recommended'): string[] {
  const mark = preset === 'strict' ? /\/\/ (?:strict )?reports (.+)/ : /\/\/ reports (.+)/;
  const files = name.endsWith('.ts')
    ? [name]
    : readdirSync(join(root, name), { recursive: true, encoding: 'utf8' })
        .filter((file) => file.endsWith('.ts'))
        .map((file) => `${name}/${file.replaceAll('\\', '/')}`);
  return files.flatMap((file) =>
    readFileSync(join(root, file), 'utf8')
      .split('\n')
      .flatMap((line, index) => {
        const rules = mark.exec(line)?.[1].split(', ') ?? [];
        return rules.map((rule) => `${file}:${index + 1} ${rule}`);
      }),
  );
}

export const within = (places: string[], name: string) =>
  places.filter((place) => place.startsWith(`${name}/`) || place.startsWith(`${name}:`));
