import { concat } from '../../analysis/domain/text.js';
import { isNullish, PRIMITIVE, UNDEFINED, unionOf, UNKNOWN } from '../../analysis/domain/values.js';
import { newArray } from '../../analysis/state/heap.js';
import { mapTaints, tagged } from '../../analysis/taint/taints.js';
import { testsPromise } from '../../analysis/taint/unawaited.js';
import type { Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { unwrap } from '../../syntax/nodes.js';
import type { Machine } from '../machine.js';
import { computedMember, namesOf } from '../objects/members.js';
import { annotate } from '../objects/variables.js';
import { callSuper, superMember } from './classes.js';
import { asNamespace, compilerHelper } from './interop.js';
import { evaluateArguments, interleave, templateParts } from './literals.js';

function callExpression(machine: Machine, node: TS.CallExpression): Value {
  const callee = unwrap(node.expression);
  const { SyntaxKind } = ts;
  const site = { node, via: 'direct' } as const;
  if (ts.isPropertyAccessExpression(callee)) {
    const name = callee.name.text;
    if (callee.expression.kind === SyntaxKind.SuperKeyword) {
      const self = machine.frame.scope.find('this')?.value ?? UNKNOWN;
      return machine.call(superMember(machine, name, callee), self, evaluateArguments(machine, node.arguments), site);
    }
    const receiver = machine.evaluate(callee.expression);
    if (ts.isOptionalChain(callee) && receiver.every(isNullish)) return UNDEFINED;
    const args = evaluateArguments(machine, node.arguments, name);
    return compilerHelper(machine, name, args, node) ?? machine.callMethod(receiver, name, args, node);
  }
  if (ts.isElementAccessExpression(callee)) {
    const [receiver, key] = [machine.evaluate(callee.expression), machine.evaluate(callee.argumentExpression)];
    const args = evaluateArguments(machine, node.arguments);
    const names = namesOf(key)?.filter((name) => !/^\d+$/.test(name));
    if (names?.length) return unionOf(names, (name) => machine.callMethod(receiver, name, args, node));
    return machine.call(computedMember(machine, receiver, key, callee), receiver, args, site);
  }
  if (callee.kind === SyntaxKind.SuperKeyword)
    return callSuper(machine, evaluateArguments(machine, node.arguments), node);
  if (callee.kind === SyntaxKind.ImportKeyword) {
    return asNamespace(
      machine,
      machine.importValue(evaluateArguments(machine, node.arguments)[0] ?? UNKNOWN, node),
      node,
    );
  }
  const target = machine.evaluate(node.expression);
  const args = evaluateArguments(machine, node.arguments);
  const helped = ts.isIdentifier(callee) ? compilerHelper(machine, callee.text, args, node) : undefined;
  return helped ?? machine.call(target, UNDEFINED, args, site);
}

export function evaluateCall(machine: Machine, node: TS.CallExpression): Value {
  const value = callExpression(machine, node);
  const last = machine.frame.summary.events.at(-1);
  if (last?.kind === 'call' && last.node === node && last.via === 'direct' && testsPromise(last.callee, node))
    return PRIMITIVE;
  // `container.resolve<Store>(token)` names what it gives.
  return annotate(machine, value.length > 0 ? value : UNKNOWN, node.typeArguments?.[0]);
}

export function evaluateNew(machine: Machine, node: TS.NewExpression): Value {
  return machine.construct(machine.evaluate(node.expression), evaluateArguments(machine, node.arguments), node);
}

const templated = (value: Value): Value =>
  mapTaints(value, (data) => (data.kind === 'input' ? tagged(data, 'templated') : data));

export function evaluateTaggedTemplate(machine: Machine, node: TS.TaggedTemplateExpression): Value {
  const tag = machine.evaluate(node.tag);
  const parts = templateParts(machine, node.template);
  const site = { node, via: 'direct' } as const;
  const strings = [newArray(machine, node, parts.strings, { exact: true })];
  return unionOf(tag, (atom) => {
    if (atom.kind !== 'library') return machine.call([atom], UNDEFINED, [strings, ...parts.values], site);
    // A library's tag is a query or a command that quotes its values, or else only tidies the text.
    const isKnown = atom.api.query ?? atom.api.process;
    const given = (value: Value): Value => (isKnown ? UNKNOWN : atom.api.pastesValues ? value : templated(value));
    const text = concat(interleave({ ...parts, values: parts.values.map(given) }));
    return isKnown ? machine.call([atom], UNDEFINED, [text], site) : text;
  });
}
