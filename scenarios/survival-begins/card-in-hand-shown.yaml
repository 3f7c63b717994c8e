title: A card shown at the showdown must have been in the hand
# Ann drew the H4 only after she had played.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: draws Z4 Z2 H6
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: plays ?; draws H4
  - Ann: shows H4
result: {verdict: illegal, line: 12, rule: card-in-hand}
