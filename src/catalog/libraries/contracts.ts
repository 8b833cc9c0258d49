import type { Library } from '../types.js';

export const contracts: readonly Library[] = [];
