import { peek } from '../../flow/heap.js';
import { originsOf } from '../../flow/library-values.js';
import { shapesOf } from '../../flow/schemas.js';
import type { Atom, Input, LibraryCall } from '../../flow/types.js';
import { atomsOf, definedPart, merge, NOTHING, unionOf } from '../../flow/values.js';
import type { Model } from '../../handlers/types.js';
import { methodOf } from '../../queries/calls.js';

/** What leaves data in the form in which it came, which may be a list. */
const KEEPS_FORM = /^(?:parsed|item|picked|lines)$/;

function isTextSchema(schema: Atom): boolean {
  const steps = schema.kind === 'library' ? originsOf(schema).map(methodOf) : [];
  return (
    steps.some((it) => /^(?:string|enum)$/i.test(it)) && !steps.some((it) => /^(?:array|or|transform|pipe)$/.test(it))
  );
}

/** Whether the schema of every handler that reaches a call holds this argument to a string. */
function isHeldToText(model: Model, call: LibraryCall, { path }: Input): boolean {
  return (model.reachOf([call.activation])?.handlers ?? []).every(({ roots }) => {
    const whole = unionOf(atomsOf(merge(roots.flatMap(({ args }) => args)), 'input'), ({ schema }) => schema);
    const schema = path.reduce((outer, name) => unionOf(shapesOf(outer), (it) => definedPart(peek([it], name))), whole);
    return schema.length > 0 && schema.every(isTextSchema);
  });
}

/** Whether the data that a call writes may be a list: one of the code's, or whatever a caller or some JSON supplies. */
export function mayWriteList(model: Model, call: LibraryCall): boolean {
  return (call.args[1] ?? NOTHING).some((atom) => {
    if (atom.kind === 'object') return atom.shape !== 'plain';
    if (atom.kind !== 'input' && atom.kind !== 'bulk') return false;
    if (!atom.tags.every((tag) => KEEPS_FORM.test(tag))) return false;
    if (atom.kind === 'bulk') return atom.what === 'reply' || atom.tags.includes('parsed');
    return atom.tags.includes('parsed') || !isHeldToText(model, call, atom);
  });
}
