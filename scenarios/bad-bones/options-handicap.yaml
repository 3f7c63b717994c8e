title: Floors, houses and draws can be set for one player
# Ann scores 4 x 2 + 3 x 5 + 15 stars, and Bo 4 x 4 + 3 x 3 + 15.
game: bad-bones
players: [Ann, Bo]
options: {floors: {Ann: 2}, houses: {Bo: 3}, draws: {Bo: 2}}
moves:
  - Ann: draws T1 R2 L2 R5
  - Bo: draws L5 T2 R4 L1
  - round: 1
  - Ann: hero b2; draws T3 R3 L3
  - Bo: hero d2; draws T3 T3
result: {verdict: legal, finished: false, scores: {Ann: 38, Bo: 40}}
