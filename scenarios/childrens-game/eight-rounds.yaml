title: The hero may stay, two tiles are drawn, and round 8 is the last
# Both keep 6 floors, 5 houses and 15 stars, and share the win.
game: childrens-game
players: [Ann, Bo]
position: {round: 8, phase: hero}
moves:
  - Ann: hero c3; draws T1 T2
  - Bo: hero b2; draws L1 L2
result: {verdict: legal, finished: true, winners: [Ann, Bo], scores: {Ann: 54, Bo: 54}}
