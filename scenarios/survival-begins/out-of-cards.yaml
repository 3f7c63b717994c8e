title: With every card on a character, the game ends as it stands
# Bo collects the last two of the small box's twelve cards.
game: small-box.rules
players: [Ann, Bo, Cy]
position:
  round: 9
  players:
    Ann: {character: remover Z7 H4 +4, score: 4, hand: [H1], masks: [H1, H2, H3, Z1, Z1]}
    Bo: {character: remover Z8 H4 +4, hand: [H2], masks: [H3, Z2, Z2, Z3, Z3]}
    Cy: {character: peeker Z7 H4 +4, hand: []}
moves:
  - Ann: plays H1
  - Bo: plays H2; collects
result: {verdict: legal, finished: true, winners: [Ann]}
