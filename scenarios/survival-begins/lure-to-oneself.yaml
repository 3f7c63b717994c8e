title: A zombie goes to an opponent
# Cy can't kill her own character for its points.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: shows H1
  - Bo: shows Z5
  - Cy: shows H6; lures Z5 to Cy
result: {verdict: illegal, line: 12, rule: lure}
