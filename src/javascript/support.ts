import { SUPPORT } from '../catalog/libraries/support.js';
import { ts, type TS } from '../project/typescript.js';

const TAG = new RegExp(`@${SUPPORT} (\\w+)\\s*\\*/\\s*$`);

/** The catalog's path for a function that one of our fixes wrote, by the tag that ends its comment. */
export function supportPathOf(node: TS.Node, comment: string): string | undefined {
  const name = ts.isFunctionDeclaration(node) && ts.isSourceFile(node.parent) ? TAG.exec(comment)?.[1] : undefined;
  return name && `${SUPPORT}.${name}`;
}
