title: Four cards are no opening hand
# It is three.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: draws H4 Z2 H6 H1
result: {verdict: illegal, line: 6, rule: opening-hand}
