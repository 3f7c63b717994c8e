title: With the characters listed, the fifth of one worth is in the mixed pile
# The small box has five +2 characters. One taken from the +2 pile leaves the mixed pile's where it is.
game: small-box.rules
players: [Ann, Bo, Cy]
moves:
  - Ann: picks +2; takes adder Z1 H2 +2
  - Bo: picks mixed; takes peeker Z1 H2 +2
result: {verdict: legal, finished: false}
