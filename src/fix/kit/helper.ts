import { ts, type TS } from '../../project/typescript.js';
import { mentionsIn } from '../../syntax/mentions.js';
import { memo, perObject } from '../../util/memo.js';
import { withTypesInComments } from './jsdoc.js';
import { walk } from './names.js';
import { perPair } from './per-pair.js';
import type { Style } from './style.js';
import { fingerprintOf, parseTemplate, render } from './template.js';

/** Support code that a fix adds to the user's project. */
export interface Helper {
  /** What fixed code uses. `code` declares it, with `function`, or as a lone `const` with an `@mcp-lint` tag. */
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
export const namesOf: (helper: Helper) => readonly string[] = perObject((helper) =>
  templateOf(helper).statements.flatMap((statement) => {
    const declarations = ts.isVariableStatement(statement) ? statement.declarationList.declarations : [statement];
    return declarations.flatMap((declaration) => (declaration as TS.NamedDeclaration).name?.getText() ?? []);
  }),
);

/** The names that a helper's code uses and does not declare: globals, its imports and other helpers. */
export const freeNamesOf: (helper: Helper) => readonly string[] = perObject((helper) => {
  const declares = (mention: TS.Identifier): boolean =>
    (mention.parent as TS.NamedDeclaration).name === mention && !ts.isShorthandPropertyAssignment(mention.parent);
  return [...mentionsIn(templateOf(helper))].flatMap(([name, mentions]) => (mentions.some(declares) ? [] : name));
});

/** The function itself, and the names of the members that it uses, which no formatter or renaming changes. */
const originalOf = perObject((helper: Helper) => {
  const fn = templateOf(helper).statements.find(
    (statement) => ts.isFunctionDeclaration(statement) && statement.name?.text === helper.name,
  ) as TS.FunctionDeclaration;
  const members = new Set<string>();
  walk(fn, (node) => ts.isPropertyAccessExpression(node) && members.add(node.name.text));
  return { fn, members: [...members] };
});

type Copy = (TS.FunctionDeclaration | TS.VariableDeclaration) & { name?: TS.Identifier };

const tagOf = (statement: TS.Statement): string | undefined =>
  /@mcp-lint (\w+)/.exec(statement.getFullText().slice(0, statement.getLeadingTriviaWidth()))?.[1];

/** A constant is known by its tag, since its value is there to be changed. */
function constantIn(source: TS.SourceFile, original: TS.Statement): Copy | undefined {
  const statement = source.statements.filter(ts.isVariableStatement).find((it) => tagOf(it) === tagOf(original));
  return statement?.declarationList.declarations.find((it) => ts.isIdentifier(it.name)) as Copy | undefined;
}

/** A file's own copy of a helper, however it has been formatted or renamed. An edited function is not one. */
export const copyIn = perPair((source: TS.SourceFile, helper: Helper): Copy | undefined => {
  const { statements } = templateOf(helper);
  if (!statements.some(ts.isFunctionDeclaration)) return constantIn(source, statements[0]!);
  const { fn, members } = originalOf(helper);
  const mayBeCopy = ({ parameters, pos, end }: TS.FunctionDeclaration): boolean =>
    parameters.length === fn.parameters.length && members.every((name) => source.text.slice(pos, end).includes(name));
  return source.statements
    .filter(ts.isFunctionDeclaration)
    .find((it) => mayBeCopy(it) && fingerprintOf(it) === fingerprintOf(fn));
});

/** A `shared` module exports its helpers, and grows at its end. */
export type FileRole = 'shared' | 'ordinary';

const renderingsOf = perObject<Helper, Map<string, string>>(() => new Map());

/** A helper's code in a style. `names` says what each name in it is called there. */
export function codeOf(helper: Helper, style: Style, names: Readonly<Record<string, string>>, role: FileRole): string {
  return memo(renderingsOf(helper), JSON.stringify([style, names, role]), () => {
    const { code, name } = helper;
    const exported =
      style.modules === 'esm'
        ? code.replace(new RegExp(`^(?=(?:(?:async )?function|const) ${name}\\b)`, 'm'), 'export ')
        : `${code.trimEnd()}\nexports.${names[name]} = ${name};`;
    const written = render(
      role === 'shared' ? exported : code,
      { ...style, typed: style.typed || style.checked },
      names,
    );
    return style.checked ? withTypesInComments(written, style) : written;
  });
}
