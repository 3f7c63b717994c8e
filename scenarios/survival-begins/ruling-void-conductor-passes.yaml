title: By default, the conductor passes on after a void round
# Nobody wins round 1, and Bo conducts round 2.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: shows H5
  - Bo: shows H5
  - Cy: shows Z2
  - round: 2
  - expect: {conductor: Bo}
result: {verdict: legal, finished: false}
