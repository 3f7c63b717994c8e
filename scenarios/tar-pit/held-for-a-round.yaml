title: Tar holds a skeleton for one march
# It enters in round 2, stays in round 3, and walks on in round 4.
game: tar-pit
players: [Ann, Bo]
options: {draws: 0}
position:
  round: 2
  phase: trap
  players:
    Ann: {hero: e5, skeletons: [L1 a1 right]}
moves:
  - Ann: places tar b1
  - expect: {players: {Ann: {skeletons: [L1 b1 right stuck], traps: [tar b1 used]}}}
  - round: 3
  - Ann: hero e4
  - Bo: hero b2
  - expect: {players: {Ann: {skeletons: [L1 b1 right], traps: [tar b1 used]}}}
  - round: 4
  - Ann: hero e5
  - Bo: hero b3
  - expect: {players: {Ann: {skeletons: [L1 c1 down]}}}
result: {verdict: legal, finished: false, scores: {Ann: 48, Bo: 48}}
