title: The second use damages a tar pit, and the third ends it
# Ann's has been used once, and Bo's twice.
game: tar-pit
players: [Ann, Bo]
position:
  round: 5
  phase: march
  players:
    Ann: {traps: [tar b1 used], skeletons: [L1 a1 right]}
    Bo: {traps: [tar b1 damaged used], skeletons: [L1 a1 right]}
moves:
  - expect: {players: {Ann: {traps: [tar b1 damaged used]}, Bo: {traps: [], skeletons: [L1 b1 right stuck]}}}
result: {verdict: legal, finished: false, scores: {Ann: 47, Bo: 46}}
