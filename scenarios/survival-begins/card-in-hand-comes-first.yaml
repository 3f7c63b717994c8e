title: A card that is in neither the hand nor the box is refused for the hand
# Bo holds both Z3s, and the log gives Ann's hand.
game: small-box.rules
players: [Ann, Bo, Cy]
position:
  round: 1
  phase: play
  players:
    Ann: {character: adder Z7 H4 +4, hand: [H1, H1, H2]}
    Bo: {hand: [Z3, Z3, Z1]}
moves:
  - Ann: plays Z3
result: {verdict: illegal, line: 12, rule: card-in-hand}
