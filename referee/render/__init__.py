"""Answers as people read them: text for a terminal, Markdown and HTML."""
