import { originsOf, peek } from '../analysis/domain/objects.js';
import { atomsOf, definedPart, merge, unionOf } from '../analysis/domain/values.js';
import type { Handler } from '../analysis/model.js';
import { shapesOf } from '../analysis/schemas/shapes.js';
import type { Atom } from '../analysis/types.js';
import { methodOf } from './calls.js';

const MAKERS = { string: /^(?:string|enum)$/i, number: /^(?:number|int|integer)$/i };

/** Whether a handler's schema lets nothing but this type through for an argument. */
export function isHeldTo({ roots }: Handler, path: readonly string[], type: keyof typeof MAKERS): boolean {
  const holds = (schema: Atom): boolean => {
    const steps = schema.kind === 'library' ? originsOf(schema).map(methodOf) : [];
    return steps.some((it) => MAKERS[type].test(it)) && !steps.some((it) => /^(?:array|or|transform|pipe)$/.test(it));
  };
  const whole = unionOf(atomsOf(merge(roots.flatMap(({ args }) => args)), 'input'), ({ schema }) => schema);
  const schema = path.reduce((outer, name) => unionOf(shapesOf(outer), (it) => definedPart(peek([it], name))), whole);
  return schema.length > 0 && schema.every(holds);
}
