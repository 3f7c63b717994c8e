title: A disc never floats
# The position puts one above an empty cell.
game: connect-four.rules
players: [Ann, Bo]
position: {board: {d2: Ann}}
result: {verdict: unreadable, line: 5, rule: no-floating}
