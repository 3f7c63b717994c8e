title: The first round waits for everybody's opening tiles
# Bo has drawn none.
game: bad-bones
players: [Ann, Bo]
moves:
  - Ann: draws T1 R2 L2 R5
  - round: 1
result: {verdict: illegal, line: 7, rule: opening-skeletons}
