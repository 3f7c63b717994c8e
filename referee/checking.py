from referee.explain.checking import check

__all__ = ["check"]
