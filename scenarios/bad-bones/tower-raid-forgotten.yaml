title: The table forgot that the hero doesn't guard the tower
# The players left all four floors standing, and the replay has three.
game: bad-bones
players: [Ann, Bo]
position:
  round: 4
  phase: march
  players:
    Ann: {hero: c3, skeletons: [L3 b3 right]}
moves:
  - expect: {players: {Ann: {tower: 4}}}
result: {verdict: mismatch, line: 11}
