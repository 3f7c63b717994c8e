title: A new character that isn't written is a gap in the notes
# Ann's has died, and the log doesn't say which she took.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: shows H4
  - Bo: shows H6
  - Cy: shows Z8; lures Z8 to Ann
  - round: 2
result: {verdict: undetermined, line: 13}
