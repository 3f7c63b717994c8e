title: Under 'together', the dragon picks again in the next phase
# Both air-dropped skeletons go left. The one that marches in afterwards may go up.
game: bad-bones
players: [Ann, Bo]
rulings: {dragon-split: together}
position:
  round: 3
  phase: trap
  players:
    Ann: {skeletons: [T2 b2 down, L2 b2 right, L1 b1 down]}
moves:
  - Ann: places dragon b2; repels T2 left; repels L2 left; repels L1 up
  - expect: {players: {Ann: {skeletons: [T2 a2 left, L2 a2 left, L1 b1 up], traps: []}}}
result: {verdict: legal, finished: false}
