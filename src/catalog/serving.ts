export interface ServingFacts {}
