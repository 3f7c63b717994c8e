title: The hero moves one cell only
# From c3, c1 is two cells away.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: hero
  players:
    Ann: {hero: c3}
moves:
  - Ann: hero c1
result: {verdict: illegal, line: 11, rule: hero-step}
