import type { Library } from '../types.js';

export const serving: readonly Library[] = [];
