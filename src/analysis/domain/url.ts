import { Sanitizer, type Guards } from '../taint/sanitizers.js';
import { hasTag, isNumeric, passed } from '../taint/taints.js';
import type { Atom, InputTaint, Value } from '../types.js';
import { isUnknown } from './values.js';

/** How far a URL has got: nothing yet, within its scheme, after one slash, at or within its host, at its port, or past these. */
type Stage = 'start' | 'scheme' | 'slash' | 'authority' | 'host' | 'port' | 'fixed';

const isInAuthority = (stage: Stage): boolean => stage === 'authority' || stage === 'host' || stage === 'port';

function afterText(stage: Stage, text: string): Stage {
  if (stage === 'fixed' || text === '') return stage;
  if (isInAuthority(stage)) return /[/?#\\]/.test(text) ? 'fixed' : text.endsWith(':') ? 'port' : 'host';
  const whole = (stage === 'slash' ? '/' : stage === 'scheme' ? 'x' : '') + text;
  const rest = /^(?:[a-z][\w+.-]*:)?\/\/(.*)$/is.exec(whole)?.[1];
  if (rest !== undefined) return afterText('authority', rest);
  if (whole === '/') return 'slash';
  return /^[a-z]+:?$/i.test(whole) ? 'scheme' : 'fixed';
}

const isHarmless = (input: InputTaint, guards: Guards): boolean =>
  hasTag(input, 'encoded') || hasTag(input, 'basename') || passed(input, guards, Sanitizer.word);

/** Reads a URL from left to right, and notes each input that stands where it can still choose the host. */
class Reader {
  readonly choosers = new Set<InputTaint>();
  private readonly seen = new Map<Atom, Map<Stage, Stage[]>>();

  constructor(private readonly guards: Guards) {}

  /** `next` is the constant text that follows, where there is one. */
  read(value: Value, stage: Stage, next = ''): Stage[] {
    if (stage === 'fixed') return [stage];
    const stages = new Set(value.flatMap((atom) => this.readAtom(atom, stage, next)));
    return stages.size > 0 ? [...stages] : ['fixed'];
  }

  private readAtom(atom: Atom, stage: Stage, next: string): Stage[] {
    switch (atom.kind) {
      case 'constant':
        return atom.value === undefined || atom.value === null ? [] : [afterText(stage, String(atom.value))];
      case 'input':
        return this.readInput(atom, stage, next);
      case 'text':
        return this.once(atom, stage, () => this.readParts(atom.parts, stage, next));
      case 'url':
        return this.once(atom, stage, () => {
          this.read(atom.href, stage);
          if (atom.base) this.read(atom.base, stage);
          return ['fixed'];
        });
      default:
        if (isUnknown(atom, 'later')) return [];
        if (next.startsWith('://')) return ['scheme'];
        // A configured base address often has no path. Of any other unknown part nothing can be said.
        return isUnknown(atom, 'setting') || stage === 'authority' ? ['host'] : ['fixed'];
    }
  }

  private once(atom: Atom, stage: Stage, read: () => Stage[]): Stage[] {
    const known = this.seen.get(atom) ?? new Map<Stage, Stage[]>();
    this.seen.set(atom, known);
    if (!known.has(stage)) known.set(stage, []).set(stage, read());
    return known.get(stage)!;
  }

  private readParts(parts: readonly Value[], first: Stage, last: string): Stage[] {
    let stages = [first];
    for (const [index, part] of parts.entries()) {
      const following = parts[index + 1]?.[0];
      const next = following ? (following.kind === 'constant' ? String(following.value) : '') : last;
      stages = [...new Set(stages.flatMap((stage) => this.read(part, stage, next)))];
    }
    return stages;
  }

  private readInput(input: InputTaint, stage: Stage, next: string): Stage[] {
    if (hasTag(input, 'scheme') || next.startsWith('://')) return ['scheme'];
    if (hasTag(input, 'url-part') || hasTag(input, 'json')) return ['fixed'];
    const inHost = isInAuthority(stage);
    if (isNumeric(input)) return [inHost ? 'host' : 'fixed'];
    if (inHost && stage !== 'authority' && passed(input, this.guards, Sanitizer.rooted)) return ['fixed'];
    // Without delimiters it is a relative path, a port, or one label of a fixed domain.
    if (isHarmless(input, this.guards) && (!inHost || stage === 'port' || /^[\w-]*\.[\w-]+\.?\w/.test(next)))
      return [inHost ? 'host' : 'fixed'];
    this.choosers.add(input);
    return ['fixed'];
  }
}

/** The inputs that stand where they can choose the host of this URL, whether or not they have been checked. */
export function hostChoosers(url: Value, guards: Guards): InputTaint[] {
  const reader = new Reader(guards);
  reader.read(url, 'start');
  return [...reader.choosers];
}
