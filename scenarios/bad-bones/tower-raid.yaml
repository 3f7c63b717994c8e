title: The hero doesn't guard the tower
# Each skeleton destroys a floor, though the hero stands on c3.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: march
  players:
    Ann: {hero: c3, skeletons: [L3 b3 right, T3 c2 down]}
moves:
  - expect: {players: {Ann: {tower: 2, houses: 5, skeletons: []}}}
result: {verdict: legal, finished: false, scores: {Ann: 38, Bo: 46}}
