title: Showing too many cards is refused before the hand is looked at
# Ann added no card, and she held no Z9 either.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: draws Z4 Z2 H6
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: shows Z9 Z2
result: {verdict: illegal, line: 11, rule: shown-as-played}
