title: A skeleton isn't sent to a partner
game: teams
players: [Ann, Bo, Cy, Di]
position:
  round: 5
  phase: march
  players:
    Ann: {skeletons: [L1 a1 up]}
moves:
  - Ann: sends L1 to Cy
result: {verdict: illegal, rule: top-forest}
