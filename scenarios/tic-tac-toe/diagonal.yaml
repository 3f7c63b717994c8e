title: Three marks in a diagonal win
# The first player listed starts, so the moves need no names.
game: tic-tac-toe
players: [Ann, Bo]
moves:
  - a1; b1; b2; c1; c3
result: {verdict: legal, finished: true, winners: [Ann], scores: {Ann: 1, Bo: 0}}
