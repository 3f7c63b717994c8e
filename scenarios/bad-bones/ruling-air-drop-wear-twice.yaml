title: Under 'twice', a trap wears for the air-drop and again for the march
# The wall turns the air-dropped T2, and then T1 in the march. It is lost.
game: bad-bones
players: [Ann, Bo]
rulings: {air-drop-wear: twice}
position:
  round: 3
  phase: trap
  players:
    Ann: {traps: [wall a2 rising], skeletons: [T2 b2 down, T1 a1 down]}
moves:
  - Ann: places dragon b2; repels T2 left
  - expect: {phase: march, players: {Ann: {traps: [wall a2 rising damaged, dragon b2 damaged]}}}
  - expect: {players: {Ann: {traps: [dragon b2 damaged], skeletons: [T2 a3 down]}}}
result: {verdict: legal, finished: false, scores: {Ann: 43, Bo: 46}}
