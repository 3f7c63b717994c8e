title: The reward can't be declined
# Bo won, and owes a reward before round 2 can begin.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: shows Z5
  - Bo: shows H2
  - Cy: shows H3
  - round: 2
result: {verdict: illegal, line: 13, rule: one-reward}
