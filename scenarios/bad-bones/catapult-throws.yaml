title: Each catapult has one target for all its skeletons
# Two skeletons reach b2, and one line sends both. The catapult on e5 picks for itself.
game: bad-bones
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: march
  players:
    Ann: {traps: [catapult b2, catapult e5], skeletons: [T2 b1 down, L2 a2 right, R5]}
moves:
  - Ann: catapults e5 to Bo; catapults b2 to Cy
  - expect:
      phase: spawn
      players:
        Ann: {skeletons: [], traps: [catapult b2 damaged, catapult e5 damaged]}
        Bo: {cemetery: [R5]}
        Cy: {cemetery: [T2, L2]}
result: {verdict: legal, finished: false, scores: {Ann: 44, Bo: 46, Cy: 46}}
