title: Only the picks that the log records are counted
# Five +4 characters are fine: any of them may have come from the mixed pile.
game: survival-begins
players: [Ann, Bo, Cy, Di, Ed]
moves:
  - Ann: takes adder Z5 H8 +4
  - Bo: takes remover Z5 H8 +4
  - Cy: takes peeker Z5 H8 +4
  - Di: takes adder Z6 H7 +4
  - Ed: picks +4; takes remover Z6 H7 +4
result: {verdict: legal, finished: false}
