// Classes whose annotations are their fields: Pydantic's models, dataclasses and named tuples.

import { asConfigured } from '../../analysis/domain/defaults.js';
import { constant, LATER, NOTHING, PRIMITIVE, SETTING, union, UNKNOWN } from '../../analysis/domain/values.js';
import { copyObject } from '../../analysis/state/heap.js';
import { mapTaints, tagged } from '../../analysis/taint/taints.js';
import type { ObjectValue, OwnObject, Place, Value } from '../../analysis/types.js';
import { perObject } from '../../util/memo.js';
import { serialised } from '../builtins/formats.js';
import { argumentAt, given, made, type Arguments, type Machine, type Made, type Site } from '../machine.js';
import { is, isDefinition, keywordOf, lastNameOf, stringIn, type Expression, type Of } from '../syntax/nodes.js';
import { asAnnotated, inScopeOf } from './annotations.js';
import { defaultOf } from './functions.js';
import { itemAt } from './items.js';
import { classCellOf, classesIn, lineageOf, roleOf } from './lineage.js';

type Field = Of<'AnnAssign'> & { target: Of<'Name'> };

export const fieldsOfClass: (cls: ObjectValue) => Field[] = perObject((cls) => {
  const statements = classesIn(lineageOf(cls))
    .toReversed()
    .flatMap(({ node }) => (node as Of<'ClassDef'>).body);
  const fields = statements.filter((it): it is Field => is(it, 'AnnAssign') && is(it.target, 'Name'));
  return [...new Map(fields.map((field) => [field.target.id, field])).values()];
});

/** The methods of a model that a decorator of this name marks, each with the decorator's strings. */
function validatorsOf(cls: ObjectValue, decorator: RegExp): { name: string; fields: (string | undefined)[] }[] {
  const methods = classesIn(lineageOf(cls)).flatMap(({ node }) => (node as Of<'ClassDef'>).body.filter(isDefinition));
  return methods.flatMap(({ name, decorator_list }) =>
    decorator_list.flatMap((it) =>
      is(it, 'Call') && decorator.test(lastNameOf(it.func)) ? { name, fields: it.args.map(stringIn) } : [],
    ),
  );
}

const aliasIn = (fallback: Expression | undefined): string | undefined =>
  is(fallback, 'Call') ? stringIn(keywordOf(fallback, 'alias')?.value) : undefined;

/** Gives an instance its fields. A model checks each against its annotation, and runs its validators. */
export function fillFields(machine: Machine, instance: ObjectValue, args: Arguments, { node }: Site): void {
  const cls = classesIn(instance.inherits)[0]!;
  const role = roleOf(cls);
  const site: Site = { node, via: 'direct' };
  const method = (name: string): Value => classCellOf([cls], name)?.value ?? NOTHING;
  const validators = role ? validatorsOf(cls, /^(?:field_)?validator$/) : [];
  // A keyword that names no field may be an alias that the model works out.
  const hasStrays = [...args.keywords.keys()].some(
    (key) => !fieldsOfClass(cls).some(({ target, value }) => key === target.id || key === aliasIn(value)),
  );
  fieldsOfClass(cls).forEach(({ target: { id: name }, annotation, value: fallback }, index) => {
    const written = argumentAt(args, index, name) ?? args.keywords.get(aliasIn(fallback) ?? '');
    const spread = !written && args.open.length > 0 ? itemAt(machine, args.open, constant(name), node) : NOTHING;
    let value = written ?? spread;
    if (role === 'model') value = asAnnotated(machine, value, { annotation, fallback });
    if (!written && fallback)
      value = union(
        value,
        inScopeOf(machine, fallback, () => defaultOf(machine, fallback)),
      );
    if (!written && hasStrays) value = union(value, LATER);
    // Settings come from the environment where they are not given.
    if (!written && role === 'settings') value = union(fallback ? asConfigured(SETTING) : SETTING, value);
    for (const it of validators.filter(({ fields }) => fields.includes(name)))
      value = machine.call(method(it.name), given([cls], value), site);
    (instance as OwnObject).properties.set(name, { value: value.length > 0 ? value : UNKNOWN, type: annotation });
  });
  const checks = role ? validatorsOf(cls, /^model_validator$/).map(({ name }) => name) : [];
  for (const name of [...checks, '__post_init__', 'model_post_init']) {
    const own = method(name).filter((atom) => !machine.memory.bindings.has(atom));
    if (own.length > 0) machine.call(own, given([instance]), site);
  }
}

/** An instance's fields as a dictionary. Options may leave some out, or rename them. */
export const dumped = (machine: Machine, value: Value, node: Place): Value =>
  value.map((atom) =>
    atom.kind === 'object'
      ? { ...copyObject(atom), inherits: NOTHING, fallback: LATER, exact: false, node, shared: !machine.request }
      : atom,
  );

/** What a model inherits from Pydantic. Undefined for any other name. */
export function modelMethod(machine: Machine, owner: ObjectValue, name: string): Value | undefined {
  const method = (run: Made['apply']): Value => [made([owner], run)];
  if (/^(?:model_validate(?:_json)?|parse_obj|parse_raw)$/.test(name))
    return method(({ positional: [data = UNKNOWN] }, site) => {
      const parsed = mapTaints(data, (it) => tagged(it, 'parsed'));
      // A model drops the fields that it does not name.
      return machine.call(
        owner.shape === 'class' ? [owner] : owner.inherits,
        { ...given(), open: /json|raw/.test(name) ? parsed : data },
        site,
      );
    });
  if (/^(?:model_dump|dict|_asdict)$/.test(name)) return method((_, { node }) => dumped(machine, [owner], node));
  if (/^(?:model_dump_json|json)$/.test(name)) return method(() => serialised([owner]));
  if (/^(?:model_)?copy$/.test(name)) return method(() => [owner]);
  return /^(?:model_json_)?schema$/.test(name) ? method(() => PRIMITIVE) : undefined;
}
