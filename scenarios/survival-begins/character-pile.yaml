title: The sorted piles give what they say, and the mixed pile anything
# Without a list of the box, the mixed pile is never empty.
game: survival-begins
players: [Ann, Bo, Cy, Di, Ed, Flo]
moves:
  - Ann: picks +2; takes adder Z2 H4 +2
  - Bo: picks +3; takes remover Z4 H5 +3
  - Cy: picks +4; takes peeker Z5 H8 +4
  - Di: picks mixed; takes peeker Z5 H8 +4
  - Ed: picks mixed; takes adder Z2 H4 +2
  - Flo: picks mixed; takes remover Z4 H5 +3
result: {verdict: legal, finished: false}
