title: The hero walks diagonally, onto the tower and onto traps
# Neither is an obstacle, and the wall that Bo's hero steps on doesn't wear.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: hero
  players:
    Ann: {hero: b2}
    Bo: {hero: a4, traps: [wall a5 rising]}
moves:
  - Ann: hero c3
  - Bo: hero a5
  - expect: {players: {Ann: {hero: c3, tower: 4}, Bo: {hero: a5, traps: [wall a5 rising]}}}
result: {verdict: legal, finished: false}
