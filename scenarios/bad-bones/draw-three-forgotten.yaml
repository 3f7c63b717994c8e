title: A draw that isn't written is a gap in the notes, and no foul
# Bo may well have drawn before round 4.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: spawn
  players:
    Ann: {skeletons: []}
moves:
  - Ann: draws T1 T2 T3
  - round: 4
result: {verdict: undetermined, line: 12}
