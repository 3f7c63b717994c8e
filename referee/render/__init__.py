"""Lays out tables, rulebooks, sheets and replays, as text for a terminal, Markdown and HTML."""
