export interface ServingFixers {}
