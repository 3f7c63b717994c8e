title: Two players are too few
# The game is for 3 to 6.
game: survival-begins
players: [Ann, Bo]
options: {target: 12}
result: {verdict: unreadable}
