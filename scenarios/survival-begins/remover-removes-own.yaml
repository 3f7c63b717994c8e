title: A remover can't remove their own card
# It must be an opponent's.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Bo: removes Bo
result: {verdict: illegal, line: 10, rule: remover-removes}
