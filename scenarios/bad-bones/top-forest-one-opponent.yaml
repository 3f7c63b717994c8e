title: With one opponent, the log needn't say where a skeleton goes
# There is only one answer, so the referee fills in 'sends L1 to Bo'.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: march
  players:
    Ann: {skeletons: [L1 a1 up]}
moves:
  - expect: {players: {Ann: {skeletons: []}, Bo: {cemetery: [L1]}}}
result: {verdict: legal, finished: false}
