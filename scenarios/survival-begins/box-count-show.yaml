title: With the box listed, a third copy can't be shown
# Ann and Bo have shown both H1s.
game: small-box.rules
players: [Ann, Bo, Cy]
position:
  round: 1
  phase: showdown
  players:
    Ann: {table: ["?"], hand: []}
    Bo: {table: ["?"], hand: []}
    Cy: {table: ["?"], hand: []}
moves:
  - Ann: shows H1
  - Bo: shows H1
  - Cy: shows H1
result: {verdict: illegal, line: 15, rule: box-count}
