title: Nobody moves after the last round
# Ann's tower fell in round 6, and that ends the game for Bo and Cy too.
game: bad-bones
players: [Ann, Bo, Cy]
position:
  round: 6
  phase: march
  players:
    Ann: {tower: 1, skeletons: [T3 c2 down]}
moves:
  - Bo: hero b2
result: {verdict: illegal, line: 11, rule: elimination}
