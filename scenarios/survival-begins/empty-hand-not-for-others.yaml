title: Only a player with no card to play draws without playing
# Ann has played her last card, and there was one to draw. Cy is a peeker, and still holds a card.
game: small-box.rules
players: [Ann, Bo, Cy]
position:
  round: 4
  phase: peek
  players:
    Ann: {character: remover Z7 H4 +4, hand: [], table: [H1]}
    Bo: {character: remover Z8 H4 +4, hand: [Z1], table: []}
    Cy: {character: peeker Z7 H4 +4, hand: [H2]}
moves:
  - Cy: plays H2; draws Z3; collects
  - expect: {players: {Ann: {hand: []}, Bo: {hand: [Z1]}}}
result: {verdict: legal, finished: false}
