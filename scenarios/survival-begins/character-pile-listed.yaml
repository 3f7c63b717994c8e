title: With the characters listed, each can be taken once
# The small box has one adder worth 2.
game: small-box.rules
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z1 H2 +2
  - Bo: takes adder Z1 H2 +2
result: {verdict: illegal, line: 7, rule: character-pile}
