import type { InputSyntax } from '../../analysis/syntax/inputs.js';
import { ts } from '../../project/typescript.js';
import { findDeep, isOrdering, loopCondition, outwardFrom } from '../../syntax/expressions.js';
import { asNode, nodeOf } from '../../syntax/places.js';
import { keepsCount } from '../objects/iteration.js';

export const inputs: InputSyntax = {
  takesAll(loop) {
    const node = nodeOf(loop);
    const condition = loopCondition(node);
    return !keepsCount(node) && !(condition && findDeep(condition, isOrdering));
  },
  isCleanUp: (place) =>
    [...outwardFrom(asNode(place))].some(
      (it) => ts.isCatchClause(it) || (ts.isTryStatement(it.parent) && it.parent.finallyBlock === it),
    ),
};
