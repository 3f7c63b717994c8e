title: With equal scores and floors, the win is shared
# Ann's extra house makes up for Bo's dragon. Houses break no tie.
game: bad-bones
players: [Ann, Bo, Cy]
position:
  round: 8
  phase: march
  players:
    Ann: {tower: 2, houses: 3, supply: []}
    Bo: {tower: 2, houses: 2, supply: [dragon]}
    Cy: {houses: 1, skeletons: [T1 a5 down]}
result: {verdict: legal, finished: true, winners: [Ann, Bo], scores: {Ann: 17, Bo: 17, Cy: null}}
