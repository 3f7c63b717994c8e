title: A player can't pass on taking a new character
# Ann's has died, and she must pick a pile.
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
  - Ann: passes
result: {verdict: illegal, line: 13}
