title: The hero can't stand still
# However good its cell is, the hero must leave it.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: hero
  players:
    Ann: {hero: c2}
moves:
  - Ann: hero c2
result: {verdict: illegal, line: 11, rule: hero-step}
