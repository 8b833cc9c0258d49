// What a name suggests, where the catalog has no row for the library that uses it.

/** The names of calls that take a file, and of those among them that may change it or lock it. */
export const TAKES_FILE = /(?:sync|file)$|^(?:read|lock|download|to|toEnd)$/i;
export const CHANGES_FILE = /write|save|lock|append|replace|remove|delete|move|^to(?:End|File)?$/i;

/** The options that name a file, and those among them that name one to write. */
export const FILE_OPTION =
  /^(?:\w*(?:files?|filename|path)|storage|database|src|source|input|dest|destination|out|output)$/i;
export const OUTPUT_OPTION = /^(?:dest|out)/i;

/** The paths of functions that change their first argument. */
export const CHANGES_ARGUMENT =
  /^(?:lodash|underscore|es-toolkit|dot-prop).*[./](?:set|unset|update|merge|assign|extend|defaults|remove|pull|deleteProperty)\w*$/;

/** The methods that change an object of an unknown library, such as a database in memory. */
export const CHANGES_RECEIVER =
  /^(?:run|exec|put|del|upsert|incr|increment|(?:set|add|insert|update|remove|delete)(?!\w*Listener)(?:[A-Z]\w*)?)$/;

/** The functions that look into all of what they are given. */
export const READS_ALL = /^(?:JSON\.stringify|Object\.\w+|Array\.from|structuredClone)$/;

/** The paths of functions that start from the working directory. */
export const USES_DIRECTORY = /^(?:path\.(?:resolve|relative)|url\.pathToFileURL)$/;

/** The methods of a synchronous database that change nothing. */
export const ONLY_QUERIES = /^(?:get|all|iterate|prepare)$/;

/** The paths of methods that close a server, a connection or a database. */
export const CLOSES = /\.(?:close|end|disconnect|quit)$/;

/** The methods that the language and common libraries call, without waiting. */
export const CALLED_IMPLICITLY =
  /^(?:toJSON|toString|valueOf|then|next|inspect|handleEvent|_(?:read|write|writev|transform|flush))$/;

/** The methods of a logger. */
export const LOGS = /^(?:log|trace|debug|verbose|info|warn|warning|error|fatal)$/;
