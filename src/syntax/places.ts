// The core knows a piece of code only as a `Place`. In this front end, every place is a node of TypeScript's.

import type { Closure, Exit, Place, Summary } from '../analysis/types.js';
import { ts, type TS } from '../project/typescript.js';

export const asNode = (place: Place): TS.Node => place as TS.Node;

export function nodeOf(closure: Closure): TS.FunctionLikeDeclaration;
export function nodeOf(summary: Summary): TS.FunctionLikeDeclaration | TS.ClassLikeDeclaration | TS.SourceFile;
export function nodeOf(holder: { readonly node: Place }): TS.Node;
export function nodeOf({ node }: { readonly node: Place }): TS.Node {
  return asNode(node);
}

export const expressionOf = ({ node }: Exit): TS.Expression | undefined => node as TS.Expression | undefined;

export const asType = (place: Place): TS.TypeNode => place as TS.TypeNode;

export const sourceFileOf = (place: Place): TS.SourceFile => asNode(place).getSourceFile();

/** The arguments that are written in a call or a `new`. */
export function writtenArgumentsOf({ node }: { readonly node: Place }): readonly TS.Expression[] {
  const call = asNode(node);
  return (ts.isCallOrNewExpression(call) && call.arguments) || [];
}
