title: Two variants stack
# The tar pit and the portals both add a trap, and neither replaces a rule.
game: [tar-pit, portals]
players: [Ann, Bo]
position: {round: 1, phase: trap}
moves:
  - Ann: places tar b1
  - Bo: places portal b1
result: {verdict: legal, finished: false, scores: {Ann: 50, Bo: 50}}
