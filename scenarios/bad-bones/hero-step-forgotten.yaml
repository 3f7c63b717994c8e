title: A round can't begin before every hero has moved
# Bo has a line in round 4, but none in round 3. The referee fills in passes, but never a real move.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: hero
  players:
    Ann: {hero: c2}
moves:
  - Ann: hero b2
  - round: 4
  - Bo: hero b2
result: {verdict: illegal, line: 12, rule: hero-step}
