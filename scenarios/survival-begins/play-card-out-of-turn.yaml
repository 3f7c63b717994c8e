title: A 'plays' line out of turn is a foul
# Ann conducts, so her card came before Bo's. To write cards in any order, use 'shows'.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Bo: plays H6
  - Ann: plays H4
result: {verdict: illegal, line: 11, rule: play-card}
