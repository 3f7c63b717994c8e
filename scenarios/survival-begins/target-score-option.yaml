title: The table can agree on another target, and passing it wins too
# Cy goes from 0 to 2, and the target is 1. The game ends at once: Ann takes no new character.
game: survival-begins
players: [Ann, Bo, Cy]
options: {target: 1}
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: shows H4
  - Bo: shows H6
  - Cy: shows Z8; lures Z8 to Ann
  - Ann: takes peeker Z5 H8 +4
result: {verdict: illegal, line: 14, rule: target-score}
