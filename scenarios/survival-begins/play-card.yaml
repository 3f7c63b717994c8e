title: Play goes clockwise from the conductor, and each draws a card
# Bo conducts. Cy is a peeker and waits, so Ann is next.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 2
  phase: play
  conductor: Bo
  players:
    Ann: {character: remover Z2 H4 +2, hand: [H1, H1, Z3]}
    Bo: {character: remover Z4 H5 +3, hand: [H4, Z2, H6]}
    Cy: {character: peeker Z3 H6 +3}
moves:
  - Bo: plays H4; draws Z9
  - Ann: plays H1; draws H2
  - expect:
      phase: add
      players:
        Ann: {table: [H1], hand: [H1, Z3, H2]}
        Bo: {table: [H4], hand: [Z2, H6, Z9]}
        Cy: {table: []}
result: {verdict: legal, finished: false}
