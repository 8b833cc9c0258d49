/** The command cannot do its job, for a reason that its user can mend. */
export class UserError extends Error {
  constructor(
    cause: string,
    /** What to try, as a sentence. */
    readonly remedy: string,
  ) {
    super(cause);
  }
}

const REASONS: Readonly<Record<string, string>> = {
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  ENOENT: 'no such file or folder',
  ENOTDIR: 'no such file or folder',
  EEXIST: 'a file is in the way',
  EISDIR: 'it is a folder',
  ELOOP: 'its symbolic links form a loop',
};

/** Why a file operation failed, in a few words. */
export function reasonOf(error: unknown): string {
  const { code = '', message } = error as NodeJS.ErrnoException;
  return REASONS[code] ?? message;
}
