"""Games, wins and scores by player, over many logs."""
