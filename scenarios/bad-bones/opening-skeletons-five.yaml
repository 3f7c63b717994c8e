title: A fifth tile at set-up is a foul
# All four symbols are there, with one tile too many.
game: bad-bones
players: [Ann, Bo]
moves:
  - Ann: draws T1 T2 T4 T5 L1
result: {verdict: illegal, line: 6, rule: opening-skeletons}
