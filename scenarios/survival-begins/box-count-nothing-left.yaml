title: With the deck and the discards used up, there is nothing to add
# All twelve cards are on the table or on characters.
game: small-box.rules
players: [Ann, Bo, Cy]
position:
  round: 9
  phase: add
  players:
    Ann: {character: adder Z7 H4 +4, hand: [], table: [H1], masks: [H1, H2, H3, Z1, Z1]}
    Bo: {character: remover Z8 H4 +4, hand: [], table: [H2], masks: [H3, Z2, Z2, Z3, Z3]}
    Cy: {character: peeker Z7 H4 +4, hand: []}
moves:
  - Ann: adds
result: {verdict: illegal, line: 13, rule: box-count}
