title: Under 'void', an adder can tie with their own card
# Ann's two H7s cancel each other.
game: survival-begins
players: [Ann, Bo, Cy]
rulings: {own-tie: void}
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: adds; shows H7 H7
  - Bo: shows Z1
  - Cy: shows H2
  - Ann: evacuates H7
result: {verdict: illegal, line: 14, rule: one-reward}
