title: A trap wears only in the round when it fires
# The wall turns T1 in round 3, and nothing reaches it in round 4.
game: bad-bones
players: [Ann, Bo]
options: {draws: 0}
position:
  round: 3
  phase: march
  players:
    Ann: {traps: [wall a1 falling], skeletons: [T1]}
moves:
  - round: 3
  - expect: {phase: spawn, players: {Ann: {traps: [wall a1 falling damaged]}}}
  - round: 4
  - Ann: hero c4
  - Bo: hero c4
  - expect: {phase: spawn, players: {Ann: {traps: [wall a1 falling damaged], skeletons: [T1 c1 down]}}}
result: {verdict: legal, finished: false}
