title: The score comes before the floors
# Ann has 4 + 15 + 4 for the treasure on her board. Bo has the taller tower, but only 16 + 3.
game: bad-bones
players: [Ann, Bo, Cy]
position:
  round: 8
  phase: march
  players:
    Ann: {tower: 1, houses: 5, supply: [], traps: [treasure a1]}
    Bo: {tower: 4, houses: 1, supply: []}
    Cy: {houses: 1, skeletons: [T1 a5 down]}
result: {verdict: legal, finished: true, winners: [Ann], scores: {Ann: 23, Bo: 19, Cy: null}}
