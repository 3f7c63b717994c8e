"""What the values that nobody wrote down could be. docs/code/architecture.md describes the method."""
