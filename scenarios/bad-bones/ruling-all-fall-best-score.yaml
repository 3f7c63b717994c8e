title: Under 'best-score', all are scored when everybody is out
# Ann has 15 for houses and Bo 16 for floors, and each has 15 stars.
game: bad-bones
players: [Ann, Bo]
rulings: {all-fall: best-score}
position:
  round: 7
  phase: march
  players:
    Ann: {tower: 1, skeletons: [T3 c2 down]}
    Bo: {houses: 1, skeletons: [T1 a5 down]}
result: {verdict: legal, finished: true, winners: [Bo], scores: {Ann: 30, Bo: 31}}
