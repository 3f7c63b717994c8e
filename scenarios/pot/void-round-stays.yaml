title: A void round's cards go to the next winner
# Two Z2s tie. Bo wins the next round, and evacuates a human from the pot.
game: pot
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: showdown
  players:
    Ann: {character: adder Z2 H4 +2, table: [Z2]}
    Bo: {character: remover Z4 H5 +3, table: [Z2]}
    Cy: {character: peeker Z3 H6 +3, table: [H3]}
moves:
  - expect: {pot: [Z2, Z2, H3]}
  - round: 4
  - Ann: shows H1
  - Bo: shows H6
  - Cy: shows Z1
  - Bo: evacuates H3
  - expect: {pot: [], players: {Bo: {evacuated: [H3]}}}
result: {verdict: legal, finished: false}
