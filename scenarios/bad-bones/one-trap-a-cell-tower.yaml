title: A position can't have a trap on the tower
# No play leads there.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: march
  players:
    Ann: {traps: [catapult c3]}
result: {verdict: unreadable, rule: one-trap-a-cell}
