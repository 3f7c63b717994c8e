title: The first round waits for every character
# Cy has taken none.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - round: 1
result: {verdict: illegal, line: 8, rule: new-character}
