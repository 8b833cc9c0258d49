/** What a guard has established. The first group makes data safe for some use; the second only looks as if it did. */
export const Sanitizer = {
  /** Its host is on an allowlist, or resolves to a public address. */
  host: 1 << 0,
  /** As a path, it stays inside a folder. */
  contained: 1 << 1,
  /** It has no character that a shell would act on. */
  plain: 1 << 2,
  /** As a number, it has a maximum. */
  bounded: 1 << 3,
  /** As SQL, it is of a kind that gives no rows. A statement is never a number, so the two share a bit. */
  rowless: 1 << 3,
  /** As a list or text, it has a maximum length. */
  short: 1 << 4,
  /** It has no character that ends a host name or a path segment. */
  word: 1 << 5,
  /** It starts with a slash. */
  rooted: 1 << 6,
  /** As a path, it has no `..` in it. It may still be absolute. */
  descending: 1 << 7,
  /** As a path, it is not absolute. */
  unrooted: 1 << 8,
  // The bits from 9 to 16 are those of `lacking`.
  /** As a key of the input, it is not the option that gives the address. */
  notAddress: 1 << 17,
  /** As a part of a command, it has no space in it. A key is never such a part, so the two share a bit. */
  unspaced: 1 << 17,
  /** As a key of the input, it is not the option that gives a base or a shell. */
  notSetting: 1 << 18,
  /** As a word of a command, it starts with no dash. A key is never such a word, so the two share a bit. */
  notOption: 1 << 18,
  /** It was not sent, or is false or empty. */
  absent: 1 << 19,

  scheme: 1 << 20,
  prefix: 1 << 21,
  substring: 1 << 22,
  suffix: 1 << 23,
  /** As a pattern, it was searched for what backtracks. A host is never a pattern, so the two share a bit. */
  vetted: 1 << 23,
  denylist: 1 << 24,
  pattern: 1 << 25,
  format: 1 << 26,
  /** One piece of it, such as its first word, is among fixed values. */
  piece: 1 << 27,
  /** As a resolved path it starts with a folder's name, as that folder's siblings may too. */
  sibling: 1 << 28,
  /** It starts with a folder's name, but may go on with `..`. */
  folder: 1 << 29,
  /** No sanitizer by itself. With `contained`: it was compared with a folder, and not merely stripped of separators. */
  fenced: 1 << 30,
} as const;

const SOUND_SANITIZERS = 0xfffff;

/** The characters that end a shell's quotes or start another command. */
export const SHELL_CHARACTERS = '\'"$`;&|\n';

/** The sanitizers that say of each of these characters that it is absent, or escaped for a shell. */
export const lacking = (characters: string): number =>
  [...SHELL_CHARACTERS].reduce((all, one, index) => (characters.includes(one) ? all | (1 << (9 + index)) : all), 0);

/** It is one of a fixed set of values, or absent. */
export const EXACT = SOUND_SANITIZERS & ~Sanitizer.absent;
export const ABSENT = SOUND_SANITIZERS;

/** What holds of data that has passed one of two guards. */
export const eitherSanitizers = (a: number, b: number): number => (a & b) | ((a | b) & ~SOUND_SANITIZERS);

export interface Sanitization {
  readonly sanitizers: number;
  /** With `short`: the most bytes that it takes on the wire, or 0 where it is not a constant. */
  readonly limit: number;
}

/** What is known of each subject at a point in the code. Each branch on data makes a new link. */
export interface Guards {
  readonly previous: Guards | undefined;
  readonly depth: number;
  readonly subjects: ReadonlyMap<string, Sanitization>;
  /** The link is no branch on data, but the side of a test that the default configuration takes. */
  readonly isDefault?: true;
}

export const NO_GUARDS: Guards = { previous: undefined, depth: 0, subjects: new Map() };

const after = (previous: Guards, subjects: Guards['subjects']): Guards => ({
  previous,
  depth: previous.depth + 1,
  subjects,
});

/** A path that goes on because a name matched follows an allowlist, though other names on that list failed to match first. */
const MATCHED = Sanitizer.host | Sanitizer.prefix | Sanitizer.suffix | Sanitizer.substring;

export function bothSanitizations(a: Sanitization | undefined, b: Sanitization | undefined): Sanitization | undefined {
  if (!a || !b) return a ?? b;
  // Of two cuts, one whose length is not a constant is taken to be the tighter.
  const limit = a.sanitizers & b.sanitizers & Sanitizer.short ? Math.min(a.limit, b.limit) : a.limit || b.limit;
  const sanitizers = (b.sanitizers & MATCHED ? a.sanitizers & ~Sanitizer.denylist : a.sanitizers) | b.sanitizers;
  return sanitizers === a.sanitizers && limit === a.limit ? a : { sanitizers, limit };
}

/** A branch that depends on data and establishes nothing. */
export const forked = (guards: Guards): Guards => after(guards, guards.subjects);

/** The side that is taken unless something is configured. Unlike the other side, it does not yield to a guarded path. */
export const takenByDefault = (guards: Guards): Guards => ({ ...forked(guards), isDefault: true });

/** What a flag remembers where the default configuration chose it, and where a branch on data did. */
export const BY_DEFAULT = takenByDefault(NO_GUARDS);
export const BY_DATA = forked(NO_GUARDS);

/** The last link that is a branch on data. */
export function lastBranch(guards: Guards): Guards {
  while (guards.isDefault) guards = guards.previous!;
  return guards;
}

export function guarded(subjects: Iterable<string>, sanitizers: number, limit = 0): Guards {
  const map = new Map<string, Sanitization>();
  if (sanitizers) for (const subject of subjects) map.set(subject, { sanitizers, limit });
  return after(NO_GUARDS, map);
}

/** Only what is known of some subjects. */
export function restricted(guards: Guards, keeps: (subject: string) => boolean): Guards {
  if (guards.subjects.size === 0) return NO_GUARDS;
  const kept = new Map<string, Sanitization>();
  guards.subjects.forEach((sanitization, subject) => keeps(subject) && kept.set(subject, sanitization));
  return kept.size === guards.subjects.size ? guards : kept.size === 0 ? NO_GUARDS : after(NO_GUARDS, kept);
}

/** Both hold. */
export function both(a: Guards, b: Guards): Guards {
  if (b === NO_GUARDS || a === b) return a;
  let subjects: Map<string, Sanitization> | undefined;
  for (const [subject, sanitization] of b.subjects) {
    const known = a.subjects.get(subject);
    const combined = bothSanitizations(known, sanitization)!;
    if (combined !== known) (subjects ??= new Map(a.subjects)).set(subject, combined);
  }
  return after(a, subjects ?? a.subjects);
}

function commonAncestor(a: Guards, b: Guards): Guards {
  while (a !== b) {
    if (a.depth >= b.depth) a = a.previous!;
    else b = b.previous!;
  }
  return a;
}

/** What one path knows of a subject. The members of a record that was not sent are absent too. */
function sanitizersOn({ subjects }: Guards, subject: string): number {
  const own = subjects.get(subject)?.sanitizers ?? 0;
  for (let end = subject.indexOf('.'); end >= 0; end = subject.indexOf('.', end + 1)) {
    const isOwnerAbsent = (subjects.get(subject.slice(0, end))?.sanitizers ?? 0) & Sanitizer.absent;
    if (isOwnerAbsent && !subject.includes(' ', end)) return own | ABSENT;
  }
  return own;
}

/**
 * One of the two holds. Where the paths parted on something that the caller cannot choose, the guarded path counts, unless
 * the other is `takenByDefault`.
 */
export function either(a: Guards, b: Guards): Guards {
  const common = commonAncestor(a, b);
  if (lastBranch(a) === lastBranch(b)) return common;
  if (common === a) return b;
  if (common === b) return a;
  if (a.subjects === b.subjects) return a.subjects === common.subjects ? common : after(common, a.subjects);
  // A test both of whose sides go on refuses nothing, so it is not even a guard that falls short.
  const isRejoined = [a, b].every((side) => side.previous === common && !side.isDefault);
  const subjects = new Map<string, Sanitization>();
  for (const subject of new Set([...a.subjects.keys(), ...b.subjects.keys()])) {
    const [left, right] = [a.subjects.get(subject), b.subjects.get(subject)];
    const [ofA, ofB] = [sanitizersOn(a, subject), sanitizersOn(b, subject)];
    const sanitizers = isRejoined ? ofA & ofB : eitherSanitizers(ofA, ofB);
    if (sanitizers) subjects.set(subject, { sanitizers, limit: Math.max(left?.limit ?? 0, right?.limit ?? 0) });
  }
  return subjects.size === 0 && common.subjects.size === 0 ? common : after(common, subjects);
}

/** As `either`, for two of several paths. What they join into has still branched on data, and so yields to no other. */
export function eitherOfSeveral(a: Guards, b: Guards): Guards {
  const joined = either(a, b);
  return joined.depth < Math.min(a.depth, b.depth) ? forked(joined) : joined;
}

const MAX_COMPARED_PATHS = 16;

/** One of them holds. As in `either`, a path that another only adds guards to does not count, whatever their order. */
export function oneOf(paths: readonly Guards[]): Guards {
  if (paths.length <= 2) return paths.length === 1 ? paths[0]! : either(paths[0]!, paths[1]!);
  const isExtended = (path: Guards): boolean =>
    paths.some((other) => other.depth > path.depth && commonAncestor(path, other) === path);
  const counted = paths.length <= MAX_COMPARED_PATHS ? paths.filter((path) => !isExtended(path)) : paths;
  return counted.reduce((all, path, index) => (index < counted.length - 1 ? eitherOfSeveral : either)(all, path));
}
