title: A position can't have a skeleton on the tower
# One that gets there goes straight to the bag.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: march
  players:
    Ann: {skeletons: [T3 c3 down]}
result: {verdict: unreadable, rule: one-trap-a-cell}
