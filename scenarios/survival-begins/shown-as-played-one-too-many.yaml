title: An 'adds' line is never filled in
# Ann shows two cards, and the log doesn't say that she added one.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: shows H4 Z2
result: {verdict: illegal, line: 10, rule: shown-as-played}
