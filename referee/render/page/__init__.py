"""HTML: the replay page, and the drawing of a table that the app and the printed sheet share with it."""
