"""Scene matching (Yang, Chen and Zhang): how often a matcher is right, and foretelling when."""
