title: Opening tiles that aren't written are a gap in the notes
# Bo may well have drawn his.
game: bad-bones
players: [Ann, Bo]
moves:
  - Ann: draws T1 R2 L2 R5
  - round: 1
result: {verdict: undetermined, line: 7}
