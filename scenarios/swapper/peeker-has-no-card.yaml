title: A peeker has no card to swap yet
# Peekers play after the swap.
game: swapper
players: [Ann, Bo, Cy]
moves:
  - Ann: draws H1 H2 H3; takes swapper Z2 H4 +2
  - Bo: draws Z7 Z8 Z9; takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: swaps Bo and Cy
result: {verdict: illegal, line: 10, rule: two-cards}
