title: A removed card is no reward
# Bo discarded the H9 himself.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: plays H9
  - Bo: removes Ann; shows H5
  - Cy: shows H3
  - Bo: evacuates H9
result: {verdict: illegal, line: 13, rule: evacuate}
