title: With the box listed, a third copy can't be drawn
# One H1 is on the table and the other in Ann's hand.
game: small-box.rules
players: [Ann, Bo, Cy]
position:
  round: 1
  phase: play
  players:
    Ann: {character: adder Z7 H4 +4, hand: [H1, H1, H2]}
moves:
  - Ann: plays H1; draws H1
result: {verdict: illegal, line: 11, rule: box-count}
