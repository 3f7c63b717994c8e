title: The thief stays, and its neighbour has already turned
# L2 takes the treasure, and its 4 stars with it. T4 stopped beside it in the same march.
game: bad-bones
players: [Ann, Bo]
position:
  round: 4
  phase: march
  players:
    Ann: {hero: a5, supply: [], traps: [treasure c2, catapult e5], skeletons: [L2 b2 right, T4 d1 down]}
moves:
  - expect: {players: {Ann: {traps: [catapult e5], supply: [], skeletons: [L2 c2 right, T4 d2 left]}}}
result: {verdict: legal, finished: false, scores: {Ann: 33, Bo: 46}}
