title: A sorted pile holds four characters
# Ed is the fifth to pick the +4 pile. Flo's pick from another pile doesn't count against it.
game: survival-begins
players: [Ann, Bo, Cy, Di, Ed, Flo]
moves:
  - Flo: picks +2; takes adder Z2 H4 +2
  - Ann: picks +4; takes adder Z5 H8 +4
  - Bo: picks +4; takes remover Z5 H8 +4
  - Cy: picks +4; takes peeker Z5 H8 +4
  - Di: picks +4; takes adder Z6 H7 +4
  - Ed: picks +4
result: {verdict: illegal, line: 11, rule: character-pile}
