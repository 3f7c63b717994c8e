title: Play goes on while a hand has a card
# The deck and the discards are empty, but Bo has a card left.
game: small-box.rules
players: [Ann, Bo, Cy]
position:
  round: 9
  phase: recruit
  players:
    Ann: {character: remover Z7 H4 +4, hand: [], masks: [H1, H1, H2, H3, Z1, Z1]}
    Bo: {character: remover Z8 H4 +4, hand: [H2], masks: [H3, Z2, Z2, Z3, Z3]}
    Cy: {character: peeker Z7 H4 +4, hand: []}
result: {verdict: legal, finished: false}
