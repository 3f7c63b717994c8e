title: A position in set-up may have players without characters
# Nobody has taken one yet.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 0
  phase: setup
  players:
    Ann: {character: none}
moves:
  - Ann: takes adder Z2 H4 +2
result: {verdict: legal, finished: false}
