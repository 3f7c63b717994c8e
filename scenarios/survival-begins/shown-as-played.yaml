title: A card written down when played must be the one shown
# Ann played H4.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: plays H4
  - Ann: shows H5
result: {verdict: illegal, line: 11, rule: shown-as-played}
