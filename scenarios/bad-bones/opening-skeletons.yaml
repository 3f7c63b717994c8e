title: Any tile of each symbol but red will do to start with
# Between them, the three players draw all twelve tiles that aren't red.
game: bad-bones
players: [Ann, Bo, Cy]
moves:
  - Ann: draws T1 T2 T4 T5
  - Bo: draws R5 R4 R2 R1
  - Cy: draws L1 L2 L4 L5
  - expect:
      players:
        Ann:
          hero: c3
          tower: 4
          houses: 5
          supply: [wall, wall, catapult, catapult, dragon, treasure]
          skeletons: [T1, T2, T4, T5]
        Bo: {skeletons: [R1, R2, R4, R5]}
        Cy: {skeletons: [L1, L2, L4, L5]}
result: {verdict: legal, finished: false, scores: {Ann: 46, Bo: 46, Cy: 46}}
