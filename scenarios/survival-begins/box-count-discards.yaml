title: A discarded card isn't in the deck until the reshuffle
# Both H1s were discarded in the void round, and the deck still has cards when Cy draws.
game: small-box.rules
players: [Ann, Bo, Cy]
position:
  round: 1
  phase: showdown
  players:
    Ann: {character: remover Z7 H4 +4, table: [H1], hand: [Z1]}
    Bo: {character: remover Z8 H4 +4, table: [H1], hand: [Z2]}
    Cy: {character: remover Z6 H3 +3, table: [], hand: [Z3]}
moves:
  - round: 2
  - Bo: plays Z2; draws H2
  - Cy: plays Z3; draws H1
result: {verdict: illegal, line: 15, rule: box-count}
