"""Playing many seeded games of a ruleset, and summing them up."""
