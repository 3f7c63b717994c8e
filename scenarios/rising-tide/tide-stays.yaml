title: If so ruled, the tide stays up
# By round 7 it has risen twice.
game: rising-tide
players: [Ann, Bo]
rulings: {tide: stays}
position: {round: 7, phase: spawn}
moves:
  - Ann: draws T1 T2 T3 T4 T5
result: {verdict: legal, finished: false}
