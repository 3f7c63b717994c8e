title: No character is worth 1
# They are worth 2, 3 or 4.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +1
result: {verdict: illegal, line: 6, rule: character-points}
