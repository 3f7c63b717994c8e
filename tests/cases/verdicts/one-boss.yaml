title: The box has one boss, and the assumed 12 of a tile doesn't excuse a second
game: one-boss.rules
players: [Ann, Bo]
position: {round: 2, phase: spawn}
moves:
  - Ann: draws boss T1 T1
  - Bo: draws T1 boss T2
result: {verdict: illegal, line: 7, rule: box-contents}
