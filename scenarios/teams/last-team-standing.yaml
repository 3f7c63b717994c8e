title: With the last tower standing, partners don't play on against each other
game: [teams, last-tower-standing]
players: [Ann, Bo, Cy, Di]
position:
  round: 9
  phase: trap
  players:
    Bo: {tower: 0, dropped-out: true}
    Di: {tower: 1, skeletons: [T3 c2 down]}
moves:
  - Ann: passes
result: {finished: true, winners: [Ann, Cy], scores: {Ann: 92, Bo: null, Cy: 92, Di: null}}
