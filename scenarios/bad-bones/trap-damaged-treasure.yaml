title: The treasure has no damaged side
# It is whole or it is stolen.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: march
  players:
    Ann: {traps: [treasure b2 damaged]}
result: {verdict: unreadable}
