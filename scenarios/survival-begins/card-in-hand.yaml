title: A player can play only a card from their hand
# Ann holds a Z4, but no H4.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: draws Z4 Z2 H6
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: plays H4
result: {verdict: illegal, line: 11, rule: card-in-hand}
