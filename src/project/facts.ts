// What is known of a project without parsing its code.

/** Something that could not be analysed. Every front end shows these, so that silence means clean. */
export interface Notice {
  file: string;
  /** Offset in the file's text. */
  position: number;
  /** `syntax`: the file does not parse. `skipped`: unreadable, or past a limit. */
  kind: 'syntax' | 'skipped';
  message: string;
  /** The file is a configuration, so the notice concerns other files. */
  isConfiguration?: true;
}

export interface Package {
  folder: string;
  name: string | undefined;
  /** The version range of every package named in a dependency list, an import map or a specifier, by its real name too. */
  dependencies: ReadonlyMap<string, string>;
  /** It has a deno.json, an import map or Deno's specifiers, so an import must name its file exactly. */
  isDeno: boolean;
  /** The source files behind `main`, `module` and `exports`: code outside the project may call what they export. */
  entries: readonly string[];
  /** The source files behind `bin`. */
  commands: readonly string[];
}

/** A project function named in the settings, as `name`, `Class.method` or either behind `path/to/file.ts#`. */
export interface FunctionName {
  /** Absolute. */
  file?: string;
  name: string;
}

export interface Settings {
  /** Functions to treat as tool handlers. Their first parameter is the caller's input. */
  handlers: readonly FunctionName[];
  /** Functions that register a tool, with the positions of its name and its handler. */
  registrars: readonly (FunctionName & { nameArgument: number; handlerArgument: number })[];
  /** Functions trusted to refuse a bad URL, path or command, whatever their body looks like. */
  guards: readonly FunctionName[];
  /** Functions trusted to return something small enough for a result. */
  limiters: readonly FunctionName[];
  /** Library calls that block, as `package.member`. */
  blocking: readonly string[];
  /** Packages whose calls need no checking. */
  plain: readonly string[];
  /** Library calls that make an HTTP request, as `package.member`. */
  requests: readonly { call: string; urlArgument: number; optionsArgument: number; timeoutOption?: string }[];
  limits: { resultBytes: number; timeoutMs: number; longTimeoutMs: number; maxTimeoutMs: number };
  rules: Readonly<Record<string, 'off' | 'warn' | 'error'>>;
  ignore: readonly string[];
  /** `--fix` and `eslint --fix` also apply the unsafe fixes. */
  unsafeFixes: boolean;
}

export interface ProjectFacts {
  root: string;
  settings: Settings;
  packageOf(file: string): Package;
  /**
   * The bytes of the largest file at or below a relative path, tried from each folder of a package that leads to code.
   * Undefined where there is none.
   */
  largestFileAt(packageFolder: string, path: string): number | undefined;
}
