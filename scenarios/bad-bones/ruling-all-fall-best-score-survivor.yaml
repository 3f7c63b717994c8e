title: Under 'best-score', one survivor still beats all who are out
# Bo has only 4 + 3, and Ann would have had 30.
game: bad-bones
players: [Ann, Bo]
rulings: {all-fall: best-score}
position:
  round: 7
  phase: march
  players:
    Ann: {tower: 1, skeletons: [T3 c2 down]}
    Bo: {tower: 1, houses: 1, supply: []}
result: {verdict: legal, finished: true, winners: [Bo], scores: {Ann: null, Bo: 7}}
