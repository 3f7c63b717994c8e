"""Shorter ways to the same answers, found on the checked tree. Each pass has a module."""
