title: A trap leaves the supply, and may go under the hero
# Its stars count the same on the board, so no score changes.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: trap
  players:
    Ann: {hero: b2}
moves:
  - Ann: places wall b2 /
  - Bo: places dragon e5
  - expect:
      players:
        Ann: {traps: [wall b2 rising], supply: [wall, catapult, catapult, dragon, treasure]}
        Bo: {traps: [dragon e5], supply: [wall, wall, catapult, catapult, treasure]}
result: {verdict: legal, finished: false, scores: {Ann: 46, Bo: 46}}
