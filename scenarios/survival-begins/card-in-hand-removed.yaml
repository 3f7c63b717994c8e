title: A removed card may stay unknown, and then so does the hand
# Ann shows only her extra card, which was never in her hand. Nobody can say what she holds in round 2.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: draws Z4 Z2 H6
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: plays ?; draws H4; adds
  - Bo: removes Ann
  - Ann: shows Z9
  - Bo: shows H3
  - Cy: shows H5
  - Bo: evacuates H3
  - round: 2
  - Ann: plays Z2
result: {verdict: legal, finished: false}
