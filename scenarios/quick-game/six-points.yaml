title: Six points win
# Cy has 4, and kills a character worth 2.
game: quick-game
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: showdown
  players:
    Ann: {character: adder Z2 H4 +2, table: [H4]}
    Bo: {character: remover Z4 H5 +3, table: [H6]}
    Cy: {character: peeker Z3 H6 +3, table: [Z8], score: 4}
moves:
  - Cy: lures Z8 to Ann
result: {verdict: legal, finished: true, winners: [Cy], scores: {Ann: 0, Bo: 0, Cy: 6}}
