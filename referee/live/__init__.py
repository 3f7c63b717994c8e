"""A game in progress, as requests and replies of plain data. It has no terminal, file, clock or thread."""
