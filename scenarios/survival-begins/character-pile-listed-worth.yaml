title: With the characters listed, the mixed pile has only what the others leave
# All four of the small box's +4 characters are in the +4 pile.
game: small-box.rules
players: [Ann, Bo, Cy]
moves:
  - Ann: picks mixed; takes adder Z7 H4 +4
result: {verdict: illegal, line: 6, rule: character-pile}
