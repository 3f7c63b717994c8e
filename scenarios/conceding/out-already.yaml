title: A player who has fallen can't undo the last round by conceding
game: conceding
players: [Ann, Bo, Cy]
position:
  round: 4
  phase: march
  players:
    Ann: {tower: 1, skeletons: [T3 c2 down]}
moves:
  - Ann: concedes
result: {verdict: illegal, rule: concede}
