title: A peeker plays one card
# Looking at the table earns Cy no second card.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Cy: plays Z8
  - Cy: plays Z1
result: {verdict: illegal, line: 11, rule: peeker-plays-last}
