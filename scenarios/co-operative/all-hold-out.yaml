title: All win together after the last round
game: co-operative
players: [Ann, Bo]
options: {rounds: 6}
position: {round: 6, phase: hero, players: {Bo: {tower: 1}}}
moves:
  - Ann: hero b2
  - Bo: hero b2
result: {finished: true, winners: [Ann, Bo], scores: {Ann: 80, Bo: 80}}
