title: An adder's card can set off the reshuffle
# The deck is empty. Ann adds the one discarded H1, so Bo can't add it too.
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
  - Ann: adds H1
  - Bo: adds H1
result: {verdict: illegal, line: 15, rule: box-count}
