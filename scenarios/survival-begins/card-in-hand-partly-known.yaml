title: A hand that is only partly known may hold anything
# The log knows just one of Ann's three cards, so the H1 may be one of the others.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 2
  phase: play
  players:
    Ann: {character: adder Z2 H4 +2, hand: ["?", "?", Z7]}
    Bo: {character: remover Z4 H5 +3}
    Cy: {character: peeker Z3 H6 +3}
moves:
  - Ann: shows H1
  - Bo: shows H2
  - Cy: shows H3; collects
result: {verdict: legal, finished: false}
