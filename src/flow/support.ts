import { SUPPORT } from '../catalog/libraries/support.js';
import { perObject } from '../project/memo.js';
import { ts, type TS } from '../project/typescript.js';

const TAG = new RegExp(`@${SUPPORT} (\\w+)\\s*\\*/\\s*$`);

/** The catalog's path for a function that one of our fixes wrote, by the tag that ends its comment. */
export const supportPathOf: (node: TS.Node) => string | undefined = perObject((node) => {
  if (!ts.isFunctionDeclaration(node) || !ts.isSourceFile(node.parent)) return undefined;
  const name = TAG.exec(node.parent.text.slice(node.pos, node.getStart(node.parent)))?.[1];
  return name && `${SUPPORT}.${name}`;
});
