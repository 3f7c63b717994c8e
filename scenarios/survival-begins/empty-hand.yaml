title: A player with no card to play only draws
# The deck ran out earlier and left Ann without a card. It has some again.
game: small-box.rules
players: [Ann, Bo, Cy]
position:
  round: 4
  players:
    Ann: {character: remover Z7 H4 +4, hand: []}
    Bo: {character: remover Z8 H4 +4, hand: [H1]}
    Cy: {character: peeker Z7 H4 +4, hand: [H2]}
moves:
  - Bo: plays H1; draws Z1
  - Ann: draws Z2
  - Cy: plays H2; draws Z3; collects
  - expect: {players: {Ann: {hand: [Z2]}}}
result: {verdict: legal, finished: false}
