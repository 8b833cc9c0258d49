// Parses JSON and YAML files, and says why one does not parse.
import { createRequire } from 'node:module';
import stripJsonComments from 'strip-json-comments';
import type * as Yaml from 'yaml';

const require = createRequire(import.meta.url);

export interface Data {
  value?: unknown;
  fault?: { cause: string; position: number };
}

/** JSON that may have comments and trailing commas. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return JSON.parse(stripJsonComments(text, { trailingCommas: true }));
  }
}

export function parseData(file: string, text: string): Data {
  try {
    if (!/\.ya?ml$/.test(file)) return { value: parseJson(text) };
    return { value: (require('yaml') as typeof Yaml).parse(text, { logLevel: 'error', prettyErrors: false }) };
  } catch (error) {
    // TypeScript and Deno accept a file that holds nothing but comments.
    if (stripJsonComments(text).trim() === '' && !file.endsWith('/package.json')) return {};
    const { message, pos } = error as Error & Partial<Yaml.YAMLError>;
    const position = pos?.[0] ?? Number(/ at position (\d+)/.exec(message)?.[1] ?? 0);
    const cause = message.replace(/(?: in JSON)? at position .*|, (?:\.\.\.)?".*/s, '').replace(/\s+/g, ' ');
    return { fault: { cause, position: Math.min(position, text.length) } };
  }
}
