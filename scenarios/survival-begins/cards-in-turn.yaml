title: A position can't have a card of somebody who is still to play
# Ann is the conductor, and nobody has moved yet.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: play
  players:
    Ann: {character: adder Z4 H4 +2, table: [H4]}
    Bo: {character: remover Z4 H5 +3}
    Cy: {character: peeker Z3 H6 +3}
result: {verdict: unreadable, rule: cards-in-turn}
