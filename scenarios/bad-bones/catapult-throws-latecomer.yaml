title: A skeleton that reaches a catapult later in the phase follows the first
# The catapult is aimed at Cy before the dragon sends L1 into it.
game: bad-bones
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: march
  players:
    Ann: {traps: [catapult b2, dragon b1], skeletons: [L2 a2 right, L1 a1 right]}
moves:
  - Ann: catapults b2 to Cy; repels L1 down
  - expect: {phase: spawn, players: {Ann: {skeletons: []}, Bo: {cemetery: []}, Cy: {cemetery: [L2, L1]}}}
result: {verdict: legal, finished: false}
