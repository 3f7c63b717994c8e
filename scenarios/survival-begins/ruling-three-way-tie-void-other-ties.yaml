title: Under 'void', other ties go as usual
# Bo's zombie beats a single human in round 1, and Ann wins with her own two humans in round 2.
game: survival-begins
players: [Ann, Bo, Cy]
rulings: {three-way-tie: void}
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: shows H5
  - Bo: shows Z5
  - Cy: shows H1
  - Bo: evacuates H1
  - round: 2
  - Ann: adds; shows H7 H7
  - Bo: shows Z1
  - Cy: shows H2
  - Ann: evacuates H2
result: {verdict: legal, finished: false}
