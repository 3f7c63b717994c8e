"""For whoever writes rules: lint, random play, and scenarios with their coverage."""
