"""From a ruleset's name or files to a Ruleset, through the cache."""
