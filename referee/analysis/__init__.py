"""Questions about logs and rulesets, answered as data. Nothing here prints."""
