title: The cards on a character that leaves are discarded
# Bo's character dies. Its cards go to the discards with the rest of the table, and not back into the deck.
game: small-box.rules
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: showdown
  players:
    Ann: {character: adder Z7 H4 +4, table: [H1], hand: []}
    Bo: {character: remover Z1 H2 +2, evacuated: [H1], masks: [H2], lured: [Z1], table: [], hand: []}
    Cy: {character: peeker Z7 H4 +4, table: [Z3], hand: []}
moves:
  - Ann: lures Z3 to Bo
  - expect: {discards: [H1, H1, H2, Z1, Z3]}
result: {verdict: legal, finished: false, scores: {Ann: 2, Bo: 0, Cy: 0}}
