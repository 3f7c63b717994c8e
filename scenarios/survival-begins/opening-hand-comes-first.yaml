title: A hand of four is refused before its cards are counted
# The small box has only two H1s besides.
game: small-box.rules
players: [Ann, Bo, Cy]
moves:
  - Ann: draws H1 H1 H1 H2
result: {verdict: illegal, line: 6, rule: opening-hand}
