title: Only an adder may add a card
# Bo is a remover.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Bo: adds Z2
result: {verdict: illegal, line: 10, rule: adder-adds}
