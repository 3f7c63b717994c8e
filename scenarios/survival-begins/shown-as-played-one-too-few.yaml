title: All of a player's cards are shown
# Ann added a card, and nobody removed it.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: adds; shows H4
result: {verdict: illegal, line: 10, rule: shown-as-played}
