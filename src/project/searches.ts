// What a file's text says without being parsed. The answers outlive a snapshot, and go when the text does.
import { memo } from '../util/memo.js';
import { bundlesSdk, isMinified } from './parse.js';
import type { FileText } from './text.js';

const IMPORT =
  /\b(?:from|import|require|importActual|requireActual)[\s(]*(?:(?:\/\*(?:[^*]|\*(?!\/)){0,200}\*\/|\/\/.{0,200}\n)[\s(]*){0,4}['"`]([^'"`\n]+)['"`]/g;

interface TextFacts {
  built?: string | false;
  specifiers?: string[];
  words?: Set<string>;
  /** By pattern. */
  matches?: Map<string, boolean>;
}

const textFacts = new WeakMap<FileText, TextFacts>();

function factsOf(content: FileText): TextFacts {
  let facts = textFacts.get(content);
  if (!facts) textFacts.set(content, (facts = {}));
  return facts;
}

/** An import in a comment counts too. */
export function specifiersIn(content: FileText | undefined): readonly string[] {
  if (!content) return [];
  return (factsOf(content).specifiers ??= Array.from(content.text.matchAll(IMPORT), (match) => match[1]!));
}

/** The words that may be variables: those that follow no single dot. */
export function wordsIn(content: FileText | undefined): ReadonlySet<string> {
  if (!content) return new Set();
  return (factsOf(content).words ??= new Set(
    content.text.match(/(?<![\p{ID_Continue}$]|[^.]\.)[\p{ID_Continue}$]+/gu),
  ));
}

/** A test of whether a text matches. */
export function searchFor(pattern: RegExp): (content: FileText | undefined) => boolean {
  const key = String(pattern);
  return (content) =>
    content !== undefined &&
    memo((factsOf(content).matches ??= new Map<string, boolean>()), key, () => content.text.search(pattern) >= 0);
}

/** Why a text counts as build output, if it does. */
export function whyBuilt(file: string, content: FileText): string | false {
  const { text } = content;
  return (factsOf(content).built ??= isMinified(file, text)
    ? 'it is minified'
    : bundlesSdk(text) && 'it is a bundle that includes the SDK');
}
