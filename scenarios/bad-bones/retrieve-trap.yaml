title: A trap comes back repaired, even from under the hero
# The damaged dragon was worth 2 stars, and is worth 3 again.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: trap
  players:
    Ann: {hero: b2, traps: [dragon b2 damaged, wall a1 rising], supply: []}
moves:
  - Ann: retrieves b2
  - expect: {players: {Ann: {traps: [wall a1 rising], supply: [dragon]}}}
result: {verdict: legal, finished: false, scores: {Ann: 36, Bo: 46}}
