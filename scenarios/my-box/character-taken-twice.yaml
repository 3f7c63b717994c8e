title: A listed character can be taken once
# The list has one adder Z2 H4 +2.
game: my-box
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes adder Z2 H4 +2
result: {verdict: illegal, line: 7, rule: character-pile}
