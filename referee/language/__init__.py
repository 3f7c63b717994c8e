"""From the text of a ruleset to checked, compiled rules: parse, extend, declare, compile, cache."""
