title: Humans lead, so the highest card wins, though it is a zombie
# The game's usual example: H4 and H6 against Z8. Every card is written down as it is played.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: plays H4
  - Bo: plays H6
  - Ann: adds Z2
  - Cy: plays Z8
  - Bo: removes Ann extra
  - Cy: lures Z8 to Ann
  - Ann: takes peeker Z5 H8 +4
result: {verdict: legal, finished: false, scores: {Ann: 0, Bo: 0, Cy: 2}}
