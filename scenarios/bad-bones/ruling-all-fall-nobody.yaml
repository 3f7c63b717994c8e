title: By default, nobody wins when everybody is out
# Ann loses her last floor and Bo his last house, in one march.
game: bad-bones
players: [Ann, Bo]
position:
  round: 7
  phase: march
  players:
    Ann: {tower: 1, skeletons: [T3 c2 down]}
    Bo: {houses: 1, skeletons: [T1 a5 down]}
result: {verdict: legal, finished: true, winners: [], scores: {Ann: null, Bo: null}}
