// An object that goes to code outside the project takes its functions along, and nothing says that they are awaited.
import type { JsModel } from '../../../handlers/model.js';
import { ts, type TS } from '../../../project/typescript.js';
import { mentionsOf } from '../../references/definitions.js';
import { dottedName, isFromLibrary, outermost } from '../../references/mentions.js';
import { takerOf } from './consumers.js';

/** These only look at an object, or keep it. */
const CALLS_NOTHING =
  /^(?:Object\.(?:keys|values|entries|freeze|assign|hasOwn)|JSON\.stringify|console\.\w+|Promise\.resolve|Map|Set)$/;

/** The expressions that make a member's object. */
function makersOf(model: JsModel, { parent: owner }: TS.Node): TS.Node[] {
  if (ts.isObjectLiteralExpression(owner)) return [owner];
  const mentions = ts.isClassDeclaration(owner) && owner.name ? mentionsOf(model.project, owner.name).nodes : [];
  return [...mentions].map(({ parent }) => parent).filter(ts.isNewExpression);
}

function isForeign(model: JsModel, call: TS.CallExpression | TS.NewExpression): boolean {
  const events = model.eventsAt(call);
  if (CALLS_NOTHING.test(dottedName(call.expression))) return false;
  if (events.some((it) => it.kind === 'library' && (it.api.registers ?? it.api.returnsArgument !== undefined)))
    return false;
  return isFromLibrary(model.project, call.expression) || events.some(({ kind }) => kind === 'library');
}

/** A call of a library or of the language that is given a member's object, straight or from a variable. */
export function libraryCallGiven(model: JsModel, member: TS.Node): TS.CallExpression | TS.NewExpression | undefined {
  const values = new Set(makersOf(model, member));
  for (const value of values) {
    const taker = takerOf(value);
    if (ts.isVariableDeclaration(taker) && ts.isIdentifier(taker.name))
      for (const mention of mentionsOf(model.project, taker.name).nodes) values.add(mention);
    else if (ts.isCallOrNewExpression(taker) && taker.expression !== outermost(value) && isForeign(model, taker))
      return taker;
  }
  return undefined;
}
