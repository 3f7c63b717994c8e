title: The new deck holds nothing but the discards
# They are an H1 and an H2. Both Z3s are in Cy's hand.
game: small-box.rules
players: [Ann, Bo, Cy]
position:
  round: 2
  phase: add
  discards: [H1, H2]
  players:
    Ann: {character: adder Z7 H4 +4, hand: [H1, H3, Z1], table: [Z1]}
    Bo: {character: adder Z4 H3 +3, hand: [H2, H3, Z2], table: [Z2]}
    Cy: {character: peeker Z7 H4 +4, hand: [Z3, Z3]}
moves:
  - Ann: adds Z3
result: {verdict: illegal, line: 14, rule: box-count}
