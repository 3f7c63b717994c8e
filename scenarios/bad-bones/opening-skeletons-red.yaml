title: Nobody starts with a red skeleton
# T3 is red, and stands where the green tile should.
game: bad-bones
players: [Ann, Bo]
moves:
  - Ann: draws T1 T2 T4 T3
result: {verdict: illegal, line: 6, rule: opening-skeletons}
