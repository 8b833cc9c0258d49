import type { ServingSyntax } from '../../analysis/syntax/serving.js';

export const serving: ServingSyntax = {};
