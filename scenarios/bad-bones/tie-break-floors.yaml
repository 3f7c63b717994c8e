title: Equal scores go to the taller tower
# Ann has 4 + 15, and Bo 16 + 3.
game: bad-bones
players: [Ann, Bo, Cy]
position:
  round: 8
  phase: march
  players:
    Ann: {tower: 1, houses: 5, supply: []}
    Bo: {tower: 4, houses: 1, supply: []}
    Cy: {houses: 1, skeletons: [T1 a5 down]}
result: {verdict: legal, finished: true, winners: [Bo], scores: {Ann: 19, Bo: 19, Cy: null}}
