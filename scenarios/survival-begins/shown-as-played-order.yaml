title: The played card is shown first
# Ann played the H4 and added the Z2.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: plays H4; adds Z2
  - Ann: shows Z2 H4
result: {verdict: illegal, line: 11, rule: shown-as-played}
