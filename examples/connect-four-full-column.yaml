title: A full column takes no more discs
game: connect-four.rules
players: [Ann, Bo]
position:
  round: 4
  board: {d1: Ann, d2: Bo, d3: Ann, d4: Bo, d5: Ann, d6: Bo}
moves:
  - Ann: drops d      # a column holds six
result: {verdict: illegal, rule: room-in-column}
