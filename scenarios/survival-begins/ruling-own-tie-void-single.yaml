title: Under 'void', a card with no rival still wins
# The ruling is only about ties. Ann's H7 wins round 1, and Bo's Z4 beats her H4 in round 2.
game: survival-begins
players: [Ann, Bo, Cy]
rulings: {own-tie: void}
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: adds; shows H7 H6
  - Bo: shows Z1
  - Cy: shows H2
  - Ann: evacuates H2
  - round: 2
  - Ann: shows H4
  - Bo: shows Z4
  - Cy: shows H2
  - Bo: evacuates H2
result: {verdict: legal, finished: false}
