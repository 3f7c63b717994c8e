title: Without a list of the box, no card is refused
# Nine copies of H9 are more than the stand-in deck has, but that deck is only a guess.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: draws H9 H9 H9
  - Bo: draws H9 H9 H9
  - Cy: draws H9 H9 H9
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: plays H9; draws H9; adds H9
  - Bo: shows H9
result: {verdict: legal, finished: false}
