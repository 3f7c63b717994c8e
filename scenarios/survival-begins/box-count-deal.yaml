title: With the box listed, a third copy can't be dealt
# The small box has two of each card, and Ann holds both H1s.
game: small-box.rules
players: [Ann, Bo, Cy]
moves:
  - Ann: draws H1 H1 H2
  - Bo: draws H2 Z1 H1
result: {verdict: illegal, line: 7, rule: box-count}
