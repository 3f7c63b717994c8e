title: A zombie can't be evacuated
# Only humans can.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: shows Z9
  - Bo: shows H2
  - Cy: shows H3
  - Bo: evacuates Z9
result: {verdict: illegal, line: 13, rule: evacuate}
