import { ts, type TS } from '../project/typescript.js';
import { grown, perObject } from '../util/memo.js';
import { byKind, FUNCTION_KINDS } from './by-kind.js';
import { declarationOf } from './declarations.js';
import { enclosingFunction, isAssignmentOperator, isFunctionNode, literalName, unwrap } from './nodes.js';

export type TypeDeclaration = TS.InterfaceDeclaration | TS.TypeAliasDeclaration | TS.ClassLikeDeclaration;

/** What a function's own code does, leaving out the functions nested in it. Each list is in source order. */
export interface Actions {
  calls: TS.CallExpression[];
  /** Each assignment, `delete`, `++` and `--`, with what it changes. */
  assignments: { node: TS.Node; target: TS.Expression }[];
  /** Each `await`, `yield` and `for await`. */
  waits: (TS.AwaitExpression | TS.YieldExpression | TS.ForOfStatement)[];
  returned: TS.Expression[];
}

/** What one pass over a file tells, without evaluating anything. */
export interface Outline {
  /** Variables that are assigned after their declaration: by their own function only, or from another. */
  readonly reassigned: Map<TS.Declaration, 'locally' | 'elsewhere'>;
  /** The names that are assigned within each loop. */
  readonly assignedInLoop: Map<TS.Node, Set<string>>;
  /** Property names that are assigned outside constructors. */
  readonly assignedProperties: Set<string>;
  readonly methodNames: Set<string>;
  /** The functions, other than arrows, that use their `this`. */
  readonly usesThis: Set<TS.Node>;
  readonly types: Map<string, TypeDeclaration>;
  readonly classes: TS.ClassLikeDeclaration[];
  /** The specifiers that it imports, requires or re-exports. */
  readonly specifiers: string[];
  /** Calls, and uses of `new`, by the last name of their callee. */
  readonly calls: Map<string, (TS.CallExpression | TS.NewExpression)[]>;
  /** String literals that spell a JSON-RPC method of MCP. */
  readonly methodLiterals: TS.StringLiteralLike[];
  /** Of each function, and of the file's top level. */
  readonly actions: Map<TS.Node, Actions>;
}

const MCP_METHOD = /^(?:(?:tools|prompts|resources|completion|logging)\/[\w/]+|initialize)$/;

function noteVariable(outline: Outline, identifier: TS.Identifier): void {
  const declaration = declarationOf(identifier);
  if (!declaration) return;
  const fn = enclosingFunction(identifier);
  if (fn !== enclosingFunction(declaration)) outline.reassigned.set(declaration, 'elsewhere');
  else if (!outline.reassigned.has(declaration)) outline.reassigned.set(declaration, 'locally');
  for (let node: TS.Node | undefined = identifier; node && node !== fn; node = node.parent) {
    if (!ts.isIterationStatement(node, false)) continue;
    outline.assignedInLoop.set(node, (outline.assignedInLoop.get(node) ?? new Set<string>()).add(identifier.text));
  }
}

function noteAssignment(outline: Outline, expression: TS.Expression): void {
  const target = unwrap(expression);
  if (ts.isIdentifier(target)) noteVariable(outline, target);
  else if (ts.isPropertyAccessExpression(target)) {
    const initialises =
      target.expression.kind === ts.SyntaxKind.ThisKeyword
        ? enclosingFunction(target)?.kind === ts.SyntaxKind.Constructor
        : ts.isIdentifier(target.expression) && target.expression.text === 'exports' && !enclosingFunction(target);
    if (!initialises) outline.assignedProperties.add(target.name.text);
  } else if (ts.isArrayLiteralExpression(target)) {
    for (const element of target.elements) noteAssignment(outline, element);
  } else if (ts.isObjectLiteralExpression(target)) {
    for (const property of target.properties) {
      if (ts.isShorthandPropertyAssignment(property)) noteVariable(outline, property.name);
      else if (ts.isPropertyAssignment(property)) noteAssignment(outline, property.initializer);
    }
  }
}

function noteCall(outline: Outline, call: TS.CallExpression | TS.NewExpression): void {
  const callee = unwrap(call.expression);
  const name = literalName(ts.isPropertyAccessExpression(callee) ? callee.name : callee);
  const first = call.arguments?.[0];
  if (name === 'require' || callee.kind === ts.SyntaxKind.ImportKeyword) {
    if (first && ts.isStringLiteralLike(first)) outline.specifiers.push(first.text);
  } else if (name !== undefined) {
    const calls = outline.calls.get(name);
    if (calls) calls.push(call);
    else outline.calls.set(name, [call]);
  }
}

/** The name under which a function is a method: its own, or that of the property which holds it. */
function methodNameOf(fn: TS.Node): string | undefined {
  if (ts.isMethodDeclaration(fn) || ts.isMethodSignature(fn)) return literalName(fn.name) ?? '';
  const isHeld = ts.isArrowFunction(fn) || ts.isFunctionExpression(fn) || ts.isFunctionTypeNode(fn);
  if (!isHeld || ts.isVariableDeclaration(fn.parent)) return undefined;
  return literalName((fn.parent as TS.NamedDeclaration).name) ?? '';
}

const interestOf = byKind({
  leaf: ['Identifier'],
  this: ['ThisKeyword', 'SuperKeyword'],
  string: ['StringLiteral', 'NoSubstitutionTemplateLiteral'],
  call: ['CallExpression', 'NewExpression'],
  binary: ['BinaryExpression'],
  unary: ['PrefixUnaryExpression', 'PostfixUnaryExpression'],
  delete: ['DeleteExpression'],
  wait: ['AwaitExpression', 'YieldExpression'],
  loop: ['ForOfStatement'],
  return: ['ReturnStatement'],
  function: [...FUNCTION_KINDS, 'MethodSignature', 'FunctionType'],
  type: ['ClassDeclaration', 'ClassExpression', 'InterfaceDeclaration', 'TypeAliasDeclaration'],
  link: ['ImportDeclaration', 'ExportDeclaration', 'ExternalModuleReference'],
});

export const outlineOf: (file: TS.SourceFile) => Outline = perObject((file) => {
  const outline: Outline = {
    reassigned: new Map(),
    assignedInLoop: new Map(),
    assignedProperties: new Set(),
    methodNames: new Set(),
    usesThis: new Set(),
    types: new Map(),
    classes: [],
    specifiers: [],
    calls: new Map(),
    methodLiterals: [],
    actions: new Map(),
  };
  const { SyntaxKind, forEachChild } = ts;
  let actions: Actions;
  const enter = (owner: TS.Node): void => {
    const outer = actions;
    const { body } = owner as TS.FunctionLikeDeclaration;
    actions = { calls: [], assignments: [], waits: [], returned: body && !ts.isBlock(body) ? [body] : [] };
    outline.actions.set(owner, actions);
    forEachChild(owner, visit);
    actions = outer;
  };
  const assigns = (node: TS.Node, target: TS.Expression): void => {
    actions.assignments = grown(actions.assignments, { node, target });
    noteAssignment(outline, target);
  };
  const visit = (node: TS.Node): void => {
    switch (interestOf(node)) {
      case undefined:
        break;
      case 'leaf':
        return;
      case 'this':
        outline.usesThis.add(
          ts.findAncestor(node, (outer) => isFunctionNode(outer) && !ts.isArrowFunction(outer)) ?? file,
        );
        return;
      case 'string': {
        const literal = node as TS.StringLiteralLike;
        if (MCP_METHOD.test(literal.text)) outline.methodLiterals.push(literal);
        return;
      }
      case 'call':
        noteCall(outline, node as TS.CallExpression);
        if (ts.isCallExpression(node)) actions.calls = grown(actions.calls, node);
        break;
      case 'binary': {
        const { operatorToken, left } = node as TS.BinaryExpression;
        if (isAssignmentOperator(operatorToken.kind)) assigns(node, left);
        break;
      }
      case 'unary': {
        const { operator, operand } = node as TS.PrefixUnaryExpression;
        if (operator === SyntaxKind.PlusPlusToken || operator === SyntaxKind.MinusMinusToken) assigns(node, operand);
        break;
      }
      case 'delete':
        assigns(node, (node as TS.DeleteExpression).expression);
        break;
      case 'wait':
        actions.waits = grown(actions.waits, node as TS.AwaitExpression);
        break;
      case 'loop':
        if ((node as TS.ForOfStatement).awaitModifier) actions.waits = grown(actions.waits, node as TS.ForOfStatement);
        break;
      case 'return': {
        const { expression } = node as TS.ReturnStatement;
        if (expression) actions.returned = grown(actions.returned, expression);
        break;
      }
      case 'function': {
        const name = methodNameOf(node);
        if (name !== undefined) outline.methodNames.add(name);
        return enter(node);
      }
      case 'type': {
        const declaration = node as TypeDeclaration;
        if (ts.isClassLike(declaration)) outline.classes.push(declaration);
        if (declaration.name) outline.types.set(declaration.name.text, declaration);
        break;
      }
      case 'link': {
        const specifier = literalName(
          ts.isExternalModuleReference(node) ? node.expression : (node as TS.ExportDeclaration).moduleSpecifier,
        );
        if (specifier !== undefined) outline.specifiers.push(specifier);
        return;
      }
    }
    forEachChild(node, visit);
  };
  enter(file);
  return outline;
});
