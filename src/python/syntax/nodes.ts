// CPython's syntax tree, with the parents and the offsets that make each node a `Place`.
import type * as Ast from 'py-ast';
import type { Place, ProjectFile } from '../../analysis/types.js';
import { perObject } from '../../util/memo.js';

interface Links {
  readonly parent: Node | undefined;
  getSourceFile(): Module;
}

/** Operators and contexts are tags, and no nodes. */
type Mark = Ast.ExprContextNode | Ast.BoolOpNode | Ast.OperatorNode | Ast.UnaryOpNode | Ast.CmpOpNode;

type Linked<Raw> = 0 extends 1 & Raw
  ? unknown
  : Raw extends Mark
    ? Raw
    : Raw extends readonly (infer Item)[]
      ? readonly Linked<Item>[]
      : Raw extends { nodeType: string }
        ? { readonly [Key in keyof Raw]: Linked<Raw[Key]> } & Links & Omit<Place, keyof Links>
        : Raw;

export type Expression = Linked<Ast.ExprNode>;
export type Statement = Linked<Ast.StmtNode>;
export type Module = Linked<Ast.Module> & Omit<ProjectFile, keyof Links>;
export type Node = Linked<Exclude<Ast.ASTNodeUnion, Mark>>;
export type Kind = Node['nodeType'];
export type Of<Wanted extends Kind> = Extract<Node, { nodeType: Wanted }>;

export type Definition = Of<'FunctionDef' | 'AsyncFunctionDef'>;
export type Callable = Definition | Of<'Lambda'>;
export type Comprehension = Of<'ListComp' | 'SetComp' | 'DictComp' | 'GeneratorExp'>;

/** Every place in a Python model is one of these nodes. */
export const asNode = (place: Place): Node => place as Node;

export const is = <Wanted extends Kind>(node: Place | null | undefined, ...kinds: Wanted[]): node is Of<Wanted> =>
  (kinds as string[]).includes((node as Node | null | undefined)?.nodeType ?? '');

export const isDefinition = (node: Place | undefined): node is Definition =>
  is(node, 'FunctionDef', 'AsyncFunctionDef');
export const isCallable = (node: Place | undefined): node is Callable => isDefinition(node) || is(node, 'Lambda');
export const isComprehension = (node: Place | undefined): node is Comprehension =>
  is(node, 'ListComp', 'SetComp', 'DictComp', 'GeneratorExp');
export const isLoop = (node: Place | undefined): node is Of<'For' | 'AsyncFor' | 'While'> =>
  is(node, 'For', 'AsyncFor', 'While');

const childrenOf = (node: Place): readonly Node[] => (node as Place & { children: Node[] }).children;

/** The nodes under one, in the order of their fields. `enters` says whose children count. */
export function nodesUnder(root: Place, enters: (node: Node) => boolean = () => true, found: Node[] = []): Node[] {
  for (const child of childrenOf(root)) {
    found.push(child);
    if (enters(child)) nodesUnder(child, enters, found);
  }
  return found;
}

/** The nodes that run as part of a piece of code, itself included. A nested function or class is one node. */
export const ownNodesOf: (code: Place) => readonly Node[] = perObject((code) =>
  nodesUnder(code, (node) => !isCallable(node) && !is(node, 'ClassDef'), [asNode(code)]),
);

export function ancestorOf<Found extends Node>(node: Place, test: (node: Node) => node is Found): Found | undefined {
  for (let outer = asNode(node).parent; outer; outer = outer.parent) if (test(outer)) return outer;
  return undefined;
}

/** The function in whose body a node lies. A decorator or a default runs outside its function. */
export function functionAround(node: Place): Callable | undefined {
  const fn = ancestorOf(node, isCallable);
  const start = fn && (is(fn, 'Lambda') ? fn.body : fn.body[0]!).pos;
  return fn && node.pos < start! ? functionAround(fn) : fn;
}

/** The nodes around one, from the innermost to its function's body. */
export function ownAncestorsOf(node: Place): Node[] {
  const ancestors: Node[] = [];
  for (let outer = asNode(node).parent; outer && !isCallable(outer); outer = outer.parent) ancestors.push(outer);
  return ancestors;
}

/** `get` for `self.session.get`. */
export const lastNameOf = (node: Place): string =>
  is(node, 'Name') ? node.id : is(node, 'Attribute') ? node.attr : '';

/** `a` for `a.b[c].d()`. */
export function rootNameOf(node: Place): Of<'Name'> | undefined {
  if (is(node, 'Attribute', 'Subscript', 'Await')) return rootNameOf(node.value);
  return is(node, 'Call') ? rootNameOf(node.func) : is(node, 'Name') ? node : undefined;
}

export const stringIn = (node: Place | null | undefined): string | undefined =>
  is(node, 'Constant') && typeof node.value === 'string' ? node.value : undefined;

export const keywordOf = (call: Of<'Call'>, name: string): Of<'Keyword'> | undefined =>
  call.keywords.find(({ arg }) => arg === name);

/** A function's named parameters in order, each with its default. */
export const parametersOf: (fn: Callable) => readonly { node: Of<'Arg'>; fallback: Expression | undefined }[] =
  perObject(({ args: { posonlyargs, args, defaults, kwonlyargs, kw_defaults } }) => [
    ...[...posonlyargs, ...args].map((node, index, all) => ({
      node,
      fallback: defaults[index - all.length + defaults.length],
    })),
    ...kwonlyargs.map((node, index) => ({ node, fallback: kw_defaults[index] ?? undefined })),
  ]);

export const isGenerator: (fn: Callable) => boolean = perObject((fn) =>
  ownNodesOf(fn).some((node) => is(node, 'Yield', 'YieldFrom')),
);

/** Whether it is `if __name__ == "__main__":`. */
export const isMainGuard = (node: Place): node is Of<'If'> =>
  is(node, 'If') && /^(?:__name__\s*==\s*(["'])__main__\1|(["'])__main__\2\s*==\s*__name__)$/.test(node.test.getText());

export function docstringOf(code: Callable | Module): Statement | undefined {
  const [first] = is(code, 'Lambda') ? [] : code.body;
  return is(first, 'Expr') && stringIn(first.value) !== undefined ? first : undefined;
}
