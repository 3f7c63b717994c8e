title: A dragon dropped on skeletons repels them all, and is damaged once
# They enter their new cells as in the march: L2 meets the arrow on b3, and turns.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: trap
  players:
    Ann: {skeletons: [T2 b2 down, L2 b2 right]}
moves:
  - Ann: places dragon b2; repels T2 left; repels L2 down
  - expect: {players: {Ann: {traps: [dragon b2 damaged], skeletons: [T2 a2 left, L2 b3 right]}}}
result: {verdict: legal, finished: false, scores: {Ann: 45, Bo: 46}}
