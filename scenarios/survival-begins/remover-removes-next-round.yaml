title: A removal is forgotten by the next round
# Ann lost her played card in round 1. In round 2 she plays one and adds none, so she has no extra card.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Bo: removes Ann; shows H5
  - Cy: shows H3
  - Bo: evacuates H3
  - round: 2
  - Bo: removes Ann extra
result: {verdict: illegal, line: 14, rule: remover-removes}
