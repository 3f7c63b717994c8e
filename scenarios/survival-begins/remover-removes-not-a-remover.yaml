title: Only a remover may remove a card
# Ann is an adder.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: removes Bo
result: {verdict: illegal, line: 10, rule: remover-removes}
