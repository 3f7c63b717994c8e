title: Peekers play in turn from the conductor
# Cy conducts, so her card came before Ann's.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 2
  phase: play
  conductor: Cy
  players:
    Ann: {character: peeker Z2 H4 +2}
    Bo: {character: adder Z4 H5 +3}
    Cy: {character: peeker Z3 H6 +3}
moves:
  - Ann: plays H1
  - Cy: plays H2
result: {verdict: illegal, line: 15, rule: peeker-plays-last}
