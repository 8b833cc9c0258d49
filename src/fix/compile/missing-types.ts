// Tells the diagnostics that only say that a package is not installed.
import { ts, type TS } from '../../project/typescript.js';
import type { Compiled } from './program.js';

/** "Cannot find module", and the advice to install `@types/node`, which is given for its modules and globals. */
const MISSING_MODULE = new Set([2307, 2580, 2591, 2882, 7016]);
const MISSING_NAME = new Set([2304, 2503, 2552, 2584]);
const MISSING_MEMBER = 2339;
/** Implicit `any`, and the `unknown` that a generic function infers from `any`. */
const UNTYPED_VALUE = new Set([2347, 2571, 7005, 7006, 7017, 7019, 7031, 7034, 7053, 18046]);
/** A value lacks a member, or does not fit a type. */
const WRONG_SHAPE = new Set([MISSING_MEMBER, 2322, 2345, 2353, 2551, 2559, 2769]);

/** What `@types/node` declares beside the members of `globalThis`. */
const NODE_NAME = /^(?:require|module|exports|__dirname|__filename|NodeJS|BufferEncoding|RequestInfo|[A-Z]\w+Init)$/;

/** A missing type is `any`, which fits everything. One built on it, as `Omit<Missing, 'a'>` is, has the wrong members. */
function isBuiltOnMissingType(checker: TS.TypeChecker, node: TS.Node, seen = new Set<TS.Node>()): boolean {
  if (seen.has(node)) return false;
  seen.add(node);
  const parts: TS.Node[] = [];
  ts.forEachChild(node, (child) => void parts.push(child));
  if (ts.isTypeReferenceNode(node) || ts.isExpressionWithTypeArguments(node)) {
    const { flags, aliasSymbol, symbol } = checker.getTypeFromTypeNode(node);
    if (flags & ts.TypeFlags.Any) return !ts.isParameter(node.parent) && !ts.isPropertySignature(node.parent);
    const declarations = (aliasSymbol ?? symbol)?.declarations ?? [];
    parts.push(...declarations.filter((it) => !it.getSourceFile().isDeclarationFile && !ts.isClassLike(it)));
  }
  return parts.some((part) => isBuiltOnMissingType(checker, part, seen));
}

/** The parameters of the functions around an offset. */
function parametersAt(node: TS.Node, offset: number): TS.Node[] {
  const child = ts.forEachChild(node, (it) => (it.pos <= offset && offset < it.end ? it : undefined));
  return [...(ts.isFunctionLike(node) ? node.parameters : []), ...(child ? parametersAt(child, offset) : [])];
}

export function followsFromMissingTypes(diagnostic: TS.Diagnostic, compiled: Compiled): boolean {
  const { program, hasNodeTypes, isComplete } = compiled;
  const { code, file, start = 0, length = 0, messageText } = diagnostic;
  if (isComplete || !file) return false;
  const marked = file.text.slice(start, start + length);
  if (MISSING_MODULE.has(code)) return !ts.isExternalModuleNameRelative(marked.slice(1, -1));
  if (MISSING_NAME.has(code)) return !hasNodeTypes && (marked in globalThis || NODE_NAME.test(marked));
  if (UNTYPED_VALUE.has(code)) return true;
  // A promise in the wrong place is a fix's own doing, whatever is installed.
  if (!WRONG_SHAPE.has(code) || ts.flattenDiagnosticMessageText(messageText, ' ').includes("'Promise<")) return false;
  if (code === MISSING_MEMBER && file.text.endsWith('import.meta.', start)) return !hasNodeTypes;
  return parametersAt(file, start).some((parameter) => isBuiltOnMissingType(program.getTypeChecker(), parameter));
}
