title: With every card removed, nobody wins
# Three removers each take the next player's card. No card is ever seen, and none needs to be.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes remover Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes remover Z3 H6 +3
  - round: 1
  - Ann: removes Bo
  - Bo: removes Cy
  - Cy: removes Ann
  - round: 2
result: {verdict: legal, finished: false, scores: {Ann: 0, Bo: 0, Cy: 0}}
