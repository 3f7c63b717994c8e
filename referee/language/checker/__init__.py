"""Binds every name in the tree, works out its types and costs, and reports the author's mistakes."""
