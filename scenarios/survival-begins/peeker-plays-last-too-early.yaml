title: An adder can't add once a peeker has played
# The peeker is meant to see every card, the extra ones too.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Cy: plays Z8
  - Ann: adds Z2
result: {verdict: illegal, line: 11, rule: adder-adds}
