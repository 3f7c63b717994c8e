title: A wall needs its slant
# Without it nobody can say where a skeleton goes, so the line can't be read.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: trap
  players:
    Ann: {hero: c3}
moves:
  - Ann: places wall b2
result: {verdict: unreadable}
