import { createRequire } from 'node:module';
import type * as AjvModule from 'ajv';
import { closest, distance } from 'fastest-levenshtein';
import { parseJson } from './data.js';
import type { FunctionName, Settings } from './facts.js';
import { folderOf, resolvePath } from './paths.js';
import { fieldsOf, type View } from './view.js';

const require = createRequire(import.meta.url);

export const SETTINGS_FILE = 'mcp-lint.json';

const DEFAULT_SETTINGS: Settings = {
  handlers: [],
  registrars: [],
  guards: [],
  limiters: [],
  blocking: [],
  requests: [],
  plain: [],
  limits: { resultBytes: 1_048_576, timeoutMs: 30_000, longTimeoutMs: 600_000, maxTimeoutMs: 60_000 },
  rules: {},
  ignore: [],
  unsafeFixes: false,
};

/** The settings file is wrong. The message is one line, ready to show. */
export class SettingsError extends Error {
  override name = 'SettingsError';

  constructor(
    readonly file: string,
    problem: string,
  ) {
    super(`${file}: ${problem}`.replace(/\s*[\r\n]\s*/g, ' '));
  }
}

/** The file's contents once the schema has checked them and filled in its defaults. */
interface Written extends Partial<
  Pick<Settings, 'blocking' | 'requests' | 'plain' | 'limits' | 'rules' | 'ignore' | 'unsafeFixes'>
> {
  handlers?: string[];
  guards?: string[];
  limiters?: string[];
  registrars?: { function: string; nameArgument: number; handlerArgument: number }[];
}

/** The settings in a project's root, or else the nearest above it in its repository. */
export function findSettings(view: View, root: string): { file: string | undefined; settings: Settings } {
  const file = view.findUp(root, SETTINGS_FILE);
  return { file, settings: file ? settingsIn(view, file) : DEFAULT_SETTINGS };
}

function settingsIn(view: View, file: string): Settings {
  const written = readWritten(view, file);
  const functionName = (text: string): FunctionName => {
    const [, path, name = text] = /^([^#]*[^#.])#(.+)$/.exec(text) ?? [];
    if (path === undefined) return { name };
    const absolute = resolvePath(folderOf(file), path);
    if (!view.isFile(absolute)) throw new SettingsError(file, `${quote(text)} names a file that does not exist.`);
    return { file: absolute, name };
  };
  const levels = Object.entries(written.rules ?? {});
  return {
    handlers: (written.handlers ?? []).map(functionName),
    registrars: (written.registrars ?? []).map(({ function: name, ...rest }) => ({ ...functionName(name), ...rest })),
    guards: (written.guards ?? []).map(functionName),
    limiters: (written.limiters ?? []).map(functionName),
    blocking: written.blocking ?? [],
    requests: written.requests ?? [],
    plain: written.plain ?? [],
    limits: written.limits ?? DEFAULT_SETTINGS.limits,
    rules: Object.fromEntries(levels.map(([rule, level]) => [rule.replace(/^mcp-lint\//, ''), level])),
    // In .gitignore a leading `./` matches nothing, which nobody means.
    ignore: (written.ignore ?? []).map((pattern) => pattern.replace(/^(!?)\.\//, '$1/')),
    unsafeFixes: written.unsafeFixes ?? DEFAULT_SETTINGS.unsafeFixes,
  };
}

/** Throws if the settings give a level to a rule that is not among `known`. */
export function checkRuleNames(
  { settings, settingsFile }: { settings: Settings; settingsFile: string | undefined },
  known: readonly string[],
): void {
  const unknown = Object.keys(settings.rules).find((rule) => !known.includes(rule));
  if (unknown === undefined) return;
  throw new SettingsError(settingsFile ?? SETTINGS_FILE, `unknown rule ${quote(unknown)}. ${advice(unknown, known)}`);
}

let validator: AjvModule.ValidateFunction<Written> | undefined;

function readWritten(view: View, file: string): Written {
  const content = view.read(file) ?? { problem: 'it is a link to a missing file' };
  if ('problem' in content) throw new SettingsError(file, `${content.problem}.`);
  let written;
  try {
    written = parseJson(content.text);
  } catch (error) {
    throw new SettingsError(file, `not valid JSON: ${(error as Error).message}.`);
  }
  // Loaded here, so that a project without settings does not pay for it.
  const { Ajv } = require('ajv') as typeof AjvModule;
  validator ??= new Ajv({ useDefaults: true, verbose: true, meta: false, validateSchema: false }).compile<Written>(
    require('eslint-plugin-mcp-lint/schema.json') as object,
  );
  if (validator(written)) return written;
  throw new SettingsError(file, (validator.errors as AjvModule.DefinedError[]).map(explain).join(' '));
}

function explain(error: AjvModule.DefinedError): string {
  const key = error.instancePath
    .slice(1)
    .replace(/\/(\d+)/g, '[$1]')
    .replaceAll('/', '.')
    .replaceAll('~1', '/');
  const subject = key ? quote(key) : 'the file';
  const found = `${subject} is ${quote(error.data)}`;
  switch (error.keyword) {
    case 'additionalProperties': {
      const name = error.params.additionalProperty;
      const known = Object.keys(fieldsOf(error.parentSchema?.properties));
      return `unknown key ${quote(key ? `${key}.${name}` : name)}. ${advice(name, known)}`;
    }
    case 'required':
      return `${subject} needs the key ${quote(error.params.missingProperty)}.`;
    case 'enum':
      return `${found}. ${advice(String(error.data), error.params.allowedValues)}`;
    case 'pattern':
      return `${found}. Expected: ${String(error.parentSchema?.description)}`;
    case 'type':
      return `${found}, but must be ${/^[aeio]/.test(error.params.type) ? 'an' : 'a'} ${error.params.type}.`;
    default:
      return `${found}, but ${error.message}.`;
  }
}

function advice(wrong: string, known: readonly unknown[]): string {
  const nearest = closest(wrong, known.map(String));
  const isNear = known.includes(nearest) && distance(wrong, nearest) <= Math.max(wrong.length, nearest.length) / 2;
  return isNear ? `Did you mean ${quote(nearest)}?` : `Expected ${known.map(quote).join(' or ')}.`;
}

function quote(value: unknown): string {
  const text = JSON.stringify(value);
  return text.length > 100 ? `${text.slice(0, 100)}…` : text;
}
