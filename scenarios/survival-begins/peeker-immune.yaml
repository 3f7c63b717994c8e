title: A peeker's card can't be removed
# Cy is a peeker.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Bo: removes Cy
result: {verdict: illegal, line: 10, rule: peeker-immune}
