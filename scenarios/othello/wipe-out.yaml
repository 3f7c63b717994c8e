title: The shortest game
# White has no disc left after nine moves, so the 51 empty cells go to Black.
game: othello
players: [Black, White]
moves:
  - e6; f4; e3; f6; g5; d6; e7; f5; c5
result: {verdict: legal, finished: true, winners: [Black], scores: {Black: 64, White: 0}}
