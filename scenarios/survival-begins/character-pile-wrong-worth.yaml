title: A character from the +3 pile is worth 3
# This one is worth 4, so either the pile or the character was written down wrong.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: picks +3; takes adder Z5 H8 +4
result: {verdict: illegal, line: 6, rule: character-pile}
