title: The first to bank 50 wins
game: pig.rules
players: [Ann, Bo]
moves:
  - Ann: rolls 6; rolls 6; rolls 5; rolls 3; holds              # 20
  - Bo: rolls 4; rolls 5; holds                                 # 9
  - Ann: rolls 6; rolls 6; rolls 6; rolls 6; rolls 6; holds     # exactly 50, and Bo gets no last turn
result: {verdict: legal, finished: true, winners: [Ann], scores: {Ann: 50, Bo: 9}}
