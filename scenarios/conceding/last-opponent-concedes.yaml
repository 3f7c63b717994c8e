title: When the only opponent concedes, the game ends at once
game: conceding
players: [Ann, Bo]
position: {round: 4, phase: hero}
moves:
  - Ann: hero b2
  - Bo: concedes
result: {finished: true, winners: [Ann], scores: {Ann: 46, Bo: null}}
