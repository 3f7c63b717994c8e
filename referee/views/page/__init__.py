"""A replay as one web page that needs nothing else."""

from referee.views.page.assemble import render

__all__ = ["render"]
