title: Each player starts with three cards, and then takes a character
# The order of players doesn't matter, and a hand that isn't written down stays unknown.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Cy: draws H4 Z2 H6; takes peeker Z3 H6 +3
  - Ann: takes adder Z2 H4 +2
  - Bo: draws Z99 Z99 H1; takes remover Z4 H5 +4
  - expect:
      conductor: Ann
      players:
        Ann: {character: adder Z2 H4 +2, score: 0}
        Bo: {hand: [Z99, Z99, H1]}
        Cy: {hand: [H4, Z2, H6]}
result: {verdict: legal, finished: false, scores: {Ann: 0, Bo: 0, Cy: 0}}
