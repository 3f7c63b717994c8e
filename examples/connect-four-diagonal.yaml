title: Four on a diagonal win
game: connect-four.rules
players: [Ann, Bo]
# Ann builds a1, b2, c3 and d4. Each disc lands on those already in its column.
moves:
  - Ann: drops a
  - Bo: drops b
  - Ann: drops b
  - Bo: drops c
  - Ann: drops d
  - Bo: drops c
  - Ann: drops c
  - Bo: drops d
  - Ann: drops g
  - Bo: drops d
  - Ann: drops d
result: {verdict: legal, finished: true, winners: [Ann]}
