title: The conductor passes clockwise, whoever won
# Cy is last in the list, so it comes round to Ann, though Bo won.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: showdown
  conductor: Cy
  players:
    Ann: {character: adder Z2 H4 +2, table: [H1]}
    Bo: {character: remover Z4 H5 +3, table: [H4]}
    Cy: {character: peeker Z3 H6 +3, table: [H2]}
moves:
  - Bo: collects
  - round: 4
  - expect: {conductor: Ann}
result: {verdict: legal, finished: false}
