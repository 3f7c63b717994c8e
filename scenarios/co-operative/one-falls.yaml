title: If one falls, all lose, even in the last round
game: co-operative
players: [Ann, Bo]
position: {round: 10, phase: hero, players: {Bo: {tower: 1, skeletons: [T3 c2 down]}}}
moves:
  - Ann: hero b2
  - Bo: hero b2
result: {finished: true, winners: []}
