title: An air-dropped skeleton sits out one march, and only one
# T2 is repelled to a2 and stays there in round 3, while T5 steps. In round 4 it walks off to Bo.
game: bad-bones
players: [Ann, Bo]
options: {draws: 0}
position:
  round: 3
  phase: trap
  players:
    Ann: {skeletons: [T2 b2 down, T5 e1 down]}
moves:
  - Ann: places dragon b2; repels T2 left
  - expect: {phase: spawn, players: {Ann: {skeletons: [T2 a2 left, T5 e2 down]}}}
  - round: 4
  - Ann: hero c4
  - Bo: hero c4
  - expect: {phase: spawn, players: {Ann: {skeletons: [T5 e3 down]}, Bo: {cemetery: [T2]}}}
result: {verdict: legal, finished: false}
