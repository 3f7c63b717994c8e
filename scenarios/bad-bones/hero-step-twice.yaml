title: The hero moves once a round
# A second step isn't taken for the next round's, as nobody has drawn yet.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: hero
  players:
    Ann: {hero: c3}
moves:
  - Ann: hero b2
  - Ann: hero a1
  - Bo: hero b2
result: {verdict: illegal, line: 12, rule: hero-step}
