title: What leaves the board comes back to the only player
# The side, the top and a catapult all lead to the same cemetery, so no line names a target.
game: bad-bones-solo
players: [Ann]
position:
  round: 4
  phase: march
  players:
    Ann: {hero: e5, traps: [catapult b4], skeletons: [R2 a2 left, T4 d1 up, L4 a4 right]}
moves:
  - expect: {players: {Ann: {tower: 1, houses: 1, skeletons: [], cemetery: [R2, T4, L4]}}}
result: {verdict: legal, finished: false, scores: {Ann: 21}}
