title: With a card never shown, nobody can say who won
# Cy may well have won, but that depends on Bo's card.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: shows H4
  - Cy: shows Z8
  - Cy: collects
result: {verdict: undetermined}
