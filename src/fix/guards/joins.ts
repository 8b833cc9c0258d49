// Finds the places where an argument that reaches a file call is joined to a folder.
import { merge, NOTHING } from '../../analysis/domain/values.js';
import { inputsIn } from '../../analysis/taint/taints.js';
import type { LibraryCall, Value } from '../../analysis/types.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { canLeaveFolder } from '../../queries/paths.js';
import { isOperation } from '../../syntax/nodes.js';
import { append, perObject } from '../../util/memo.js';
import { sourcesOf } from './sources.js';

/** An expression within a path, with the values that it is appended to. */
export interface Piece {
  node: TS.Expression;
  value: Value;
  /** In a template or a sum: the pieces before it, for each time that it was seen. */
  starts: (readonly Value[])[];
}

export interface Join {
  /** A call, a template, or a whole chain of `+`. */
  node: TS.Expression;
  /** The first piece after the folder that can leave it. */
  piece: Piece;
}

const textsOf = perObject((model: JsModel) => {
  const texts = new Map<TS.Node, (readonly Value[])[]>();
  for (const summary of model.summaries) for (const { node, parts } of summary.texts ?? []) append(texts, node, parts);
  return texts;
});

function pieceOf(model: JsModel, text: TS.Node, node: TS.Expression, index: number): Piece {
  const seen = textsOf(model).get(text) ?? [];
  return { node, value: merge(seen.map((parts) => parts[index]!)), starts: seen.map((parts) => parts.slice(0, index)) };
}

function operandsOf(model: JsModel, sum: TS.BinaryExpression): Piece[] {
  const { left, right } = sum;
  const before = isOperation(left, ts.SyntaxKind.PlusToken) ? operandsOf(model, left) : [pieceOf(model, sum, left, 0)];
  return [...before, pieceOf(model, sum, right, 1)];
}

export const libraryCallsAt = (model: JsModel, node: TS.Node): LibraryCall[] =>
  model.eventsAt(node).filter((event) => event.kind === 'library');

/** The arguments of a call that gives a path in the folder that it is given. */
function argumentsOf(model: JsModel, call: TS.CallExpression): Piece[] {
  const calls = libraryCallsAt(model, call);
  if (!calls.every(({ api }) => api.passes === 'normalised' || api.keepsFolder)) return [];
  const spread = call.arguments.findIndex(ts.isSpreadElement);
  return call.arguments.map((node, index) => {
    const valueIn = ({ args }: LibraryCall): Value =>
      spread >= 0 && index >= spread ? merge(args.slice(spread)) : (args[index] ?? NOTHING);
    return { node, value: merge(calls.map(valueIn)), starts: [] };
  });
}

/** The pieces of a path in order, and whether the first of them begins it. */
function piecesOf(model: JsModel, node: TS.Expression): { pieces: Piece[]; isFirstLeading: boolean } {
  if (ts.isTemplateExpression(node)) {
    const pieces = node.templateSpans.map(({ expression }, index) => pieceOf(model, node, expression, 2 * index + 1));
    return { pieces, isFirstLeading: node.head.text === '' };
  }
  if (isOperation(node, ts.SyntaxKind.PlusToken)) return { pieces: operandsOf(model, node), isFirstLeading: true };
  return { pieces: ts.isCallExpression(node) ? argumentsOf(model, node) : [], isFirstLeading: true };
}

/**
 * The joins that put an input with one of these subjects into a path. Only the piece that begins a path is followed
 * further back: a guard within a later piece would measure against the working folder, and not the real one.
 */
export function joinsOf(model: JsModel, paths: readonly TS.Expression[], subjects: ReadonlySet<string>): Join[] {
  const isLoose = ({ value }: Piece): boolean =>
    inputsIn(value).some((input) => subjects.has(input.subject) && canLeaveFolder(input));
  const joins: Join[] = [];
  const sources = new Set(paths.flatMap((path) => [...sourcesOf(model, path)]));
  for (const node of sources) {
    const { pieces, isFirstLeading } = piecesOf(model, node);
    const folder = isFirstLeading ? pieces.shift() : undefined;
    if (folder && isLoose(folder)) for (const source of sourcesOf(model, folder.node)) sources.add(source);
    const piece = pieces.find(isLoose);
    if (piece) joins.push({ node, piece });
  }
  return joins;
}
