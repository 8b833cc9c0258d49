import { perObject } from '../project/memo.js';
import { ts, type TS } from '../project/typescript.js';
import { byKind } from './by-kind.js';
import { declarationOf } from './declarations.js';
import { enclosingFunction, isAssignmentOperator, isFunctionNode, literalName, unwrap } from './nodes.js';

export type TypeDeclaration = TS.InterfaceDeclaration | TS.TypeAliasDeclaration | TS.ClassLikeDeclaration;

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

const interestOf = byKind({
  leaf: ['Identifier'],
  this: ['ThisKeyword', 'SuperKeyword'],
  string: ['StringLiteral', 'NoSubstitutionTemplateLiteral'],
  call: ['CallExpression', 'NewExpression'],
  binary: ['BinaryExpression'],
  unary: ['PrefixUnaryExpression', 'PostfixUnaryExpression'],
  delete: ['DeleteExpression'],
  method: ['MethodDeclaration', 'MethodSignature'],
  function: ['ArrowFunction', 'FunctionExpression', 'FunctionType'],
  type: ['ClassDeclaration', 'ClassExpression', 'InterfaceDeclaration', 'TypeAliasDeclaration'],
  link: ['ImportDeclaration', 'ExportDeclaration'],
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
  };
  const { SyntaxKind, forEachChild } = ts;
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
        break;
      case 'binary': {
        const { operatorToken, left } = node as TS.BinaryExpression;
        if (isAssignmentOperator(operatorToken.kind)) noteAssignment(outline, left);
        break;
      }
      case 'unary': {
        const { operator, operand } = node as TS.PrefixUnaryExpression;
        if (operator === SyntaxKind.PlusPlusToken || operator === SyntaxKind.MinusMinusToken) {
          noteAssignment(outline, operand);
        }
        break;
      }
      case 'delete':
        noteAssignment(outline, (node as TS.DeleteExpression).expression);
        break;
      case 'method':
        outline.methodNames.add(literalName((node as TS.MethodDeclaration).name) ?? '');
        break;
      case 'function':
        if (!ts.isVariableDeclaration(node.parent)) {
          outline.methodNames.add(literalName((node.parent as TS.NamedDeclaration).name) ?? '');
        }
        break;
      case 'type': {
        const declaration = node as TypeDeclaration;
        if (ts.isClassLike(declaration)) outline.classes.push(declaration);
        if (declaration.name) outline.types.set(declaration.name.text, declaration);
        break;
      }
      case 'link': {
        const specifier = literalName((node as TS.ExportDeclaration).moduleSpecifier);
        if (specifier !== undefined) outline.specifiers.push(specifier);
        return;
      }
    }
    forEachChild(node, visit);
  };
  visit(file);
  return outline;
});
