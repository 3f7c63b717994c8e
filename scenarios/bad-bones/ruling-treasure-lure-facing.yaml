title: By default, a wall beside the treasure still fires
# The lure only turns a skeleton that stops, and L1 doesn't: the wall sends it off the top.
game: bad-bones
players: [Ann, Bo]
position:
  round: 4
  phase: march
  players:
    Ann: {hero: e5, traps: [treasure b2, wall b1 rising], skeletons: [L1 a1 right]}
moves:
  - expect: {players: {Ann: {skeletons: []}, Bo: {cemetery: [L1]}}}
result: {verdict: legal, finished: false, scores: {Ann: 45, Bo: 46}}
