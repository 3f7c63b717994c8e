title: Without a list of the box, any number from 1 to 99 may be played
# The stand-in deck stops at 9, but that deck is only a guess.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: plays Z99
  - Bo: shows H50
  - Cy: shows H1; collects
result: {verdict: legal, finished: false}
