title: Under 'twice', a trap that is idle in the march wears only once
# The wall turns the air-dropped T2, and nothing else reaches it.
game: bad-bones
players: [Ann, Bo]
rulings: {air-drop-wear: twice}
position:
  round: 3
  phase: trap
  players:
    Ann: {traps: [wall a2 rising], skeletons: [T2 b2 down]}
moves:
  - Ann: places dragon b2; repels T2 left
  - expect: {players: {Ann: {traps: [wall a2 rising damaged, dragon b2 damaged]}}}
result: {verdict: legal, finished: false}
