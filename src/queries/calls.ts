import { lastMemberOf } from '../catalog/paths.js';
import { originsOf } from '../flow/library-values.js';
import type { LibraryCall } from '../flow/trace.js';

export const methodOf = ({ callee }: LibraryCall): string => lastMemberOf(callee.path);

/** The call and those that made its receiver, the nearest first. */
export const lineageOf = (call: LibraryCall): LibraryCall[] => [call, ...originsOf(call.callee)];
