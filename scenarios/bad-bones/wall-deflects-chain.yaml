title: Wall, wall, dragon, wall, wall, and each wears once
# L1 goes down at b1 and right at b2. The dragon sends it back, and both walls turn it again.
game: bad-bones
players: [Ann, Bo]
position:
  round: 5
  phase: march
  players:
    Ann: {hero: e5, traps: [wall b1 falling, wall b2 falling, dragon c2], skeletons: [L1 a1 right]}
moves:
  - Ann: repels L1 left
  - expect:
      players:
        Ann:
          skeletons: [L1 a1 left]
          traps: [wall b1 falling damaged, wall b2 falling damaged, dragon c2 damaged]
result: {verdict: legal, finished: false, scores: {Ann: 43, Bo: 46}}
