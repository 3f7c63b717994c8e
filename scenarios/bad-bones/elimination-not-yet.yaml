title: One floor and one house are enough to go on
# Ann scores 4 + 3 + 15 stars so far.
game: bad-bones
players: [Ann, Bo]
position:
  round: 6
  phase: march
  players:
    Ann: {tower: 2, houses: 2, skeletons: [T3 c2 down, T1 a5 down]}
moves:
  - Ann: draws T1 T2 T3
  - Bo: draws T1 T2 T3
  - round: 7
  - Ann: hero b2
result: {verdict: legal, finished: false, scores: {Ann: 22, Bo: 46}}
