title: A position may have a player who is about to recruit
# Ann's character has just left, and she takes another.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: recruit
  players:
    Ann: {character: none}
    Bo: {character: remover Z4 H5 +3}
    Cy: {character: peeker Z3 H6 +3}
moves:
  - Ann: takes adder Z2 H4 +2
result: {verdict: legal, finished: false}
