title: A skeleton goes in at one portal and out at the other
# With one portal on the board, as for Bo, nothing happens.
game: portals
players: [Ann, Bo]
position:
  round: 3
  phase: march
  players:
    Ann: {traps: [portal b1, portal d5], skeletons: [L1 a1 right]}
    Bo: {traps: [portal b1], skeletons: [L1 a1 right]}
moves:
  - expect:
      players:
        Ann: {traps: [portal b1 damaged, portal d5], skeletons: [L1 d5 right]}
        Bo: {traps: [portal b1], skeletons: [L1 b1 right]}
result: {verdict: legal, finished: false, scores: {Ann: 47, Bo: 48}}
