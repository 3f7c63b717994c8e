"""The parts of tools/mutate.py: the changes that it makes, and the random play that judges them."""
