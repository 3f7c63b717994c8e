title: A full board with no line is a draw
game: connect-four.rules
players: [Ann, Bo]
# Forty discs are down, top row first. Neither of the last two makes a line.
position:
  round: 21
  board: {
    a6: Bo, b6: Bo, c6: Ann, d6: Bo, g6: Ann,
    a5: Bo, b5: Ann, c5: Ann, d5: Ann, e5: Bo, f5: Ann, g5: Bo,
    a4: Bo, b4: Ann, c4: Bo, d4: Ann, e4: Bo, f4: Ann, g4: Ann,
    a3: Ann, b3: Ann, c3: Bo, d3: Bo, e3: Bo, f3: Ann, g3: Bo,
    a2: Ann, b2: Bo, c2: Ann, d2: Bo, e2: Ann, f2: Bo, g2: Ann,
    a1: Ann, b1: Ann, c1: Bo, d1: Bo, e1: Bo, f1: Ann, g1: Bo}
moves:
  - Ann: drops e
  - Bo: drops f
result: {verdict: legal, finished: true, winners: []}
