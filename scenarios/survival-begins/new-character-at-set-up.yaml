title: A character that isn't written is a gap in the notes
# Cy may well have taken one.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - round: 1
result: {verdict: undetermined, line: 8}
