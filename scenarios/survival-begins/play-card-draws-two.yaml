title: A player draws one card after playing
# A hand is always three cards.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: plays H4; draws H1 H2
result: {verdict: illegal, line: 10, rule: play-card}
