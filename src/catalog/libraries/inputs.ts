import type { Library } from '../types.js';

export const inputs: readonly Library[] = [];
