export interface InputFacts {}
