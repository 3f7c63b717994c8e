title: Under 'together', a second direction is a foul
# T2 went up, so L2 must too.
game: bad-bones
players: [Ann, Bo]
rulings: {dragon-split: together}
position:
  round: 3
  phase: march
  players:
    Ann: {traps: [dragon b2], skeletons: [T2 b1 down, L2 a2 right]}
moves:
  - Ann: repels T2 up
  - Ann: repels L2 left
result: {verdict: illegal, line: 13, rule: dragon-repels}
