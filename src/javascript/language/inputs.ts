import type { InputSyntax } from '../../analysis/syntax/inputs.js';

export const inputs: InputSyntax = {};
