title: Two pink tiles are no opening, even from different slots
# T1 and R1 are both pink, and there is no yellow.
game: bad-bones
players: [Ann, Bo]
moves:
  - Ann: draws T1 R1 T4 T5
result: {verdict: illegal, line: 6, rule: opening-skeletons}
