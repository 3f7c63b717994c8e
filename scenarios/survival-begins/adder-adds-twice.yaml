title: An adder adds one card at most
# Ann already has her extra card.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: adds Z2
  - Ann: adds Z3
result: {verdict: illegal, line: 11, rule: adder-adds}
