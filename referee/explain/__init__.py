"""Why things happened, as data: the story of a replay, a foul's reasons, and disputed rulings."""
