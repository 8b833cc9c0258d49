import { HOLE, spellings } from '../../analysis/domain/text.js';
import { atomsOf, definedPart, NOTHING, unionOf } from '../../analysis/domain/values.js';
import type { Frame } from '../../analysis/state/frame.js';
import { EXACT } from '../../analysis/taint/sanitizers.js';
import { inputsIn, sanitizationOf } from '../../analysis/taint/taints.js';
import type { Closure, ObjectValue, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { asNode, sourceFileOf } from '../../syntax/places.js';
import { perObject } from '../../util/memo.js';
import { escapePattern } from '../../util/words.js';
import type { Machine } from '../machine.js';

export function findMethod(classes: Value, name: string): Closure | undefined {
  for (const atom of classes) {
    if (atom.kind !== 'object') continue;
    const method =
      atom.definition?.methods.get(name) ??
      atom.definition?.prototype.properties.get(name)?.value.find((one) => one.kind === 'function') ??
      findMethod(atom.inherits, name);
    if (method) return method;
  }
  return undefined;
}

/** The prototype on which code outside the class has put a member, as a mixin does, unless a subclass overrides it. */
export function patchedPrototype(classes: Value, name: string): ObjectValue | undefined {
  for (let index = 0; index < classes.length; index++) {
    const cls = classes[index]!;
    if (cls.kind !== 'object' || !cls.definition) continue;
    const { prototype, methods } = cls.definition;
    if (prototype.properties.has(name)) return prototype;
    const inherited = methods.has(name) ? undefined : patchedPrototype(cls.inherits, name);
    if (inherited) return inherited;
  }
  return undefined;
}

/** A setter that is written in a class, or defined on its prototype later. */
export function findSetter(classes: Value, key: string): Value | undefined {
  for (let index = 0; index < classes.length; index++) {
    const cls = classes[index]!;
    if (cls.kind !== 'object' || !cls.definition) continue;
    const written = cls.definition.methods.get(key);
    const setter = cls.definition.prototype.traps?.get(key) ?? (written ? [written] : findSetter(cls.inherits, key));
    if (setter) return setter;
  }
  return undefined;
}

/** The names of a class's own methods, with those that were put on its prototype later. */
export const ownMethodNames = (cls: ObjectValue): string[] =>
  cls.definition ? [...new Set([...cls.definition.methods.keys(), ...cls.definition.prototype.properties.keys()])] : [];

/** The methods and accessors that are written in the class whose prototype this is. */
export function writtenOn(object: ObjectValue): ReadonlyMap<string, Closure> | undefined {
  const [cls] = object.inherits;
  return cls?.kind === 'object' && cls.definition?.prototype === object ? cls.definition.methods : undefined;
}

/** Their names, without those that other code has since put there. */
export function writtenNamesOf(prototype: ObjectValue): string[] {
  const names = [...(writtenOn(prototype)?.keys() ?? [])].map((key) => key.replace(/^set /, ''));
  return [...new Set(names)].filter((name) => !name.startsWith('#') && !prototype.properties.has(name));
}

const methodNamesOf = (classes: Value): string[] =>
  atomsOf(classes, 'object').flatMap((cls) => [...ownMethodNames(cls), ...methodNamesOf(cls.inherits)]);

const quotedIn = perObject(({ text }: TS.SourceFile) => new Set(text.match(/(?<=['"`])[^'"`\s]+(?=['"`])/g)));

/** Whether a file of the running code has this string, as the list of a schema's or a guard's choices would. */
function isQuotedNearby(frame: Frame | undefined, name: string): boolean {
  for (; frame; frame = frame.parent) if (quotedIn(sourceFileOf(frame.summary.node)).has(name)) return true;
  return false;
}

/** The methods of instances that a computed key may name, where it spells a part of the name or the caller chooses it. */
export function methodsFitting({ frame }: Machine, value: Value, key: Value): Value {
  const instances = atomsOf(value, 'object').filter(({ inherits, shape }) => inherits.length > 0 && shape !== 'class');
  if (instances.length === 0) return NOTHING;
  const inputs = inputsIn(key);
  const isFree = inputs.some((input) => ((sanitizationOf(input, frame.guards)?.sanitizers ?? 0) & EXACT) !== EXACT);
  const tests = spellings(definedPart(key)).map((spelling): ((name: string) => boolean) => {
    if (!/\w/.test(spelling)) return (name) => isFree || (inputs.length > 0 && isQuotedNearby(frame, name));
    const pattern = new RegExp(`^${spelling.split(HOLE).map(escapePattern).join('.*')}$`);
    return (name) => pattern.test(name);
  });
  return unionOf(instances, ({ inherits }) =>
    methodNamesOf(inherits)
      .filter((name) => !name.startsWith('#') && tests.some((fits) => fits(name)))
      .flatMap((name) => findMethod(inherits, name) ?? [])
      .filter(({ node }) => !ts.isAccessor(asNode(node))),
  );
}
