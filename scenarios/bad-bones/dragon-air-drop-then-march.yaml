title: A dragon that is dropped and then walked into is lost
# The drop damages it. R1 walks in during the march, and a damaged trap that fires leaves the game.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: trap
  players:
    Ann: {hero: a5, skeletons: [T4 d2 down, R1 d1 down]}
moves:
  - Ann: places dragon d2; repels T4 right; repels R1 up
  - expect: {players: {Ann: {traps: [], skeletons: [T4 e2 right, R1 d1 up]}}}
result: {verdict: legal, finished: false, scores: {Ann: 43, Bo: 46}}
