title: Two zombies tie, and the human of their number doesn't win either
# The zombies beat Cy's H3, and then cancel each other.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: shows Z3
  - Bo: shows Z3
  - Cy: shows H3
  - round: 2
result: {verdict: legal, finished: false}
