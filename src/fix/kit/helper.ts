import { perObject } from '../../flow/syntax.js';
import { ts, type TS } from '../../project/typescript.js';
import { fingerprintOf, parseTemplate } from './template.js';

/** Support code that a fix adds to the user's project. */
export interface Helper {
  /** The function that fixed code calls. `code` declares it, with `function`. */
  name: string;
  /** Top-level TypeScript statements, in this repository's style. They may declare state beside the function. */
  code: string;
  /** The named exports of Node's modules that the code uses, by module. */
  imports?: Readonly<Record<string, readonly string[]>>;
  /** The same for types. */
  types?: Readonly<Record<string, readonly string[]>>;
  /** Other helpers that the code calls. */
  needs?: readonly Helper[];
}

const templateOf = perObject((helper: Helper) => parseTemplate(helper.code));

/** The top-level names that a helper's code declares. */
export function namesOf(helper: Helper): string[] {
  return templateOf(helper).statements.flatMap((statement) => {
    const declarations = ts.isVariableStatement(statement) ? statement.declarationList.declarations : [statement];
    return declarations.flatMap((declaration) => (declaration as TS.NamedDeclaration).name?.getText() ?? []);
  });
}

/** The name of a file's own copy of a helper, however it has been formatted or renamed. An edited copy is not one. */
export function copyIn(source: TS.SourceFile, helper: Helper): TS.FunctionDeclaration | undefined {
  const original = templateOf(helper).statements.find(
    (statement) => ts.isFunctionDeclaration(statement) && statement.name?.text === helper.name,
  ) as TS.FunctionDeclaration;
  const wanted = fingerprintOf(original);
  return source.statements
    .filter(ts.isFunctionDeclaration)
    .find((it) => it.parameters.length === original.parameters.length && fingerprintOf(it) === wanted);
}
