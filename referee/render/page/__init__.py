"""A replay as one web page that needs nothing else, and the drawings that the app shares with it."""
