title: A new character may come from any pile, and its ability works at once
# Ann's adder dies. She comes back as a remover, and removes a card in the next round.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: picks +2; takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: shows H4
  - Bo: shows H6
  - Cy: shows Z8; lures Z8 to Ann
  - Ann: picks +4; takes remover Z5 H8 +4
  - round: 2
  - Ann: removes Bo
result: {verdict: legal, finished: false}
