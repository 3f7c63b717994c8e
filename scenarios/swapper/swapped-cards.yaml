title: Each shows the card that the other played
# Neither card came from the hand of the player who shows it. Zombies lead, so Bo wins with Ann's H1.
game: swapper
players: [Ann, Bo, Cy]
moves:
  - Ann: draws H1 H2 H3; takes swapper Z2 H4 +2
  - Bo: draws Z7 Z8 Z9; takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: swaps Ann and Bo
  - Ann: shows Z8
  - Bo: shows H1
  - Cy: shows H4
  - Bo: collects
result: {verdict: legal, finished: false}
