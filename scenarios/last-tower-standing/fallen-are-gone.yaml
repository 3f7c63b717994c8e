title: A position can't have a fallen player still to move
game: last-tower-standing
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: hero
  players:
    Ann: {tower: 0}
result: {verdict: unreadable, rule: fallen-are-gone}
