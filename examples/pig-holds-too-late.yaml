title: Nobody can hold after a 1
game: pig.rules
players: [Ann, Bo]
moves:
  - Ann: rolls 5; rolls 1; holds     # the 1 has already passed the turn to Bo
result: {verdict: illegal}
