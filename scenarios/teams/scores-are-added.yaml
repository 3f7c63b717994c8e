title: Partners add their scores, and win together even if one is out
# Cy's 46 beats Bo's 7 and Di's 34.
game: teams
players: [Ann, Bo, Cy, Di]
position:
  round: 5
  phase: trap
  players:
    Ann: {tower: 1, skeletons: [T3 c2 down]}
    Bo: {tower: 1, houses: 1, supply: []}
    Di: {houses: 1}
moves:
  - Ann: passes
result: {finished: true, winners: [Ann, Cy], scores: {Ann: 46, Bo: 41, Cy: 46, Di: 41}}
