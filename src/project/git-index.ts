// Lists the paths in git's index, as gitformat-index(5) lays it out. Running git would run what its settings name.

const HEADER_BYTES = 12;
/** Times, device, inode, mode, owner and size. */
const STAT_BYTES = 40;
/** Of SHA-1 and SHA-256. The index does not say which it uses. */
const HASH_BYTES = [20, 32];
const EXTENDED_FLAG = 0x4000;
const LENGTH_MASK = 0xfff;

/** In the order of their bytes. None where the index is damaged. */
export function trackedPathsIn(index: Buffer): string[] {
  if (index.length < HEADER_BYTES || index.toString('latin1', 0, 4) !== 'DIRC') return [];
  return HASH_BYTES.reduce<string[] | undefined>((paths, bytes) => paths ?? entriesOf(index, bytes), undefined) ?? [];
}

function entriesOf(index: Buffer, hashBytes: number): string[] | undefined {
  const [isCompressed, count] = [index.readUInt32BE(4) === 4, index.readUInt32BE(8)];
  const paths: string[] = [];
  for (let start = HEADER_BYTES; paths.length < count;) {
    let at = start + STAT_BYTES + hashBytes;
    if (at + 2 > index.length) return undefined;
    const flags = index.readUInt16BE(at);
    at += flags & EXTENDED_FLAG ? 4 : 2;
    let prefix = '';
    if (isCompressed) {
      // A number of any length says how much of the path before this one to drop.
      let dropped = index[at]! & 127;
      while (index[at++]! & 128) dropped = (dropped + 1) * 128 + (index[at]! & 127);
      const previous = paths.at(-1) ?? '';
      prefix = previous.slice(0, previous.length - dropped);
    }
    const end = index.indexOf(0, at);
    const path = prefix + index.toString('latin1', at, end);
    if (end < 0 || Math.min(path.length, LENGTH_MASK) !== (flags & LENGTH_MASK)) return undefined;
    paths.push(path);
    start = isCompressed ? end + 1 : start + ((end - start + 8) & ~7);
  }
  return paths;
}

/** Whether any of the paths is `path`, or lies in it where it ends in a slash. */
export function isTracked(paths: readonly string[], path: string): boolean {
  const bytes = Buffer.from(path).toString('latin1');
  let [low, high] = [0, paths.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (paths[middle]! < bytes) low = middle + 1;
    else high = middle;
  }
  return path.endsWith('/') ? (paths[low]?.startsWith(bytes) ?? false) : paths[low] === bytes;
}
