"""A game in progress, as requests and replies of plain data. No terminal, file, clock or thread."""
