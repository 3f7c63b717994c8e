title: A character that breaks two rules is refused under the first
# It isn't worth the pile's 4, and no character is worth 5 besides.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: picks +4; takes adder Z5 H8 +5
result: {verdict: illegal, line: 6, rule: character-pile}
