import type { ArgumentPath } from './registration.js';

/** The languages whose quotes and comments are known. `other` has the usual quotes, and no comments. */
export type SourceLanguage = 'sql' | 'javascript' | 'python' | 'applescript' | 'other';

/** How a call takes SQL. A call with `query.sql` or `prepares` needs this only for what those do not say. */
export interface SqlApi {
  /** Where the text may stand, in place of `query.sql`. Empty where its arguments are only values. */
  at?: readonly ArgumentPath[];
  /** The text is a piece of a query, such as a condition. */
  isFragment?: true;
  /** In its database's strings, a backslash escapes the next character. */
  hasBackslashEscapes?: true;
  /**
   * How it takes parameters. `mark` is `?`, or `$` before a number. `list`: as a list in argument 1.
   * `run`: as the arguments of the call that runs the statement.
   */
  parameters?: { mark: '?' | '$'; given: 'list' | 'run' };
}

export interface InputFacts {
  sql?: SqlApi;
  /** It runs a string as source code. */
  evaluates?: { language: SourceLanguage; at: readonly ArgumentPath[] };
  /** This member is the path of the program with this name. */
  namesProgram?: string;
  /** This response, or that of this request, has its whole body in memory when it arrives. */
  isBuffered?: true;
  /** It compiles argument 0 for a regular expression engine that backtracks. */
  compilesPattern?: true;
  /** It tells whether the pattern in argument 0 can backtrack without end. */
  vetsPattern?: true;
  /** As a template's tag it pastes the values in as they are. Any other library's tag may bind or escape them. */
  pastesValues?: true;
}
