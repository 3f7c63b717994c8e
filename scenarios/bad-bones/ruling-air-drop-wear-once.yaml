title: By default, a trap wears once for the air-drop and the march together
# The wall turns the air-dropped T2, and then T1 in the march. It is only damaged.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: trap
  players:
    Ann: {traps: [wall a2 rising], skeletons: [T2 b2 down, T1 a1 down]}
moves:
  - Ann: places dragon b2; repels T2 left
  - expect: {phase: march, players: {Ann: {traps: [wall a2 rising, dragon b2 damaged]}}}
  - expect: {players: {Ann: {traps: [wall a2 rising damaged, dragon b2 damaged], skeletons: [T2 a3 down]}}}
result: {verdict: legal, finished: false, scores: {Ann: 44, Bo: 46}}
