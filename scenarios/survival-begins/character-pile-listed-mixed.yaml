title: With the characters listed, the mixed pile runs out too
# Of the small box's fourteen characters, twelve are in the sorted piles.
game: small-box.rules
players: [Ann, Bo, Cy, Di]
moves:
  - Ann: picks mixed; takes adder Z1 H2 +2
  - Bo: picks +4; takes adder Z7 H4 +4
  - Cy: picks mixed; takes adder Z4 H3 +3
  - Di: picks mixed
result: {verdict: illegal, line: 9, rule: character-pile}
