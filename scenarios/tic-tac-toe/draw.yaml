title: A full board with no line is a draw
# A draw has no winners.
game: tic-tac-toe
players: [Ann, Bo]
moves:
  - b2; a1; c1; a3; a2; c2; b1; b3; c3
result: {verdict: legal, finished: true, winners: [], scores: {Ann: 0, Bo: 0}}
