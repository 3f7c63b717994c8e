title: A removed card is discarded, and its owner's other card isn't
# Ann's H1 is removed, and her Z1 stays to be collected. Bo holds the other H1, so none is left to draw.
game: small-box.rules
players: [Ann, Bo, Cy]
position:
  round: 1
  phase: remove
  players:
    Ann: {character: adder Z7 H4 +4, table: [H1, Z1], hand: [Z2]}
    Bo: {character: remover Z8 H4 +4, table: [H3], hand: [H1, Z2]}
    Cy: {character: peeker Z7 H4 +4, table: [], hand: [Z3]}
moves:
  - Bo: removes Ann; collects
  - round: 2
  - Bo: plays Z2; draws Z1
  - Ann: plays Z2; draws H1
result: {verdict: illegal, line: 16, rule: box-count}
