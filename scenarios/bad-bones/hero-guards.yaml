title: A skeleton that walks into the hero sets off nothing there
# Ann's wall doesn't fire or wear, and Bo's treasure isn't stolen.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: march
  players:
    Ann: {hero: b1, traps: [wall b1 rising], skeletons: [L1 a1 right]}
    Bo: {hero: b1, traps: [treasure b1], skeletons: [L1 a1 right]}
moves:
  - expect:
      players:
        Ann: {skeletons: [], traps: [wall b1 rising], cemetery: []}
        Bo: {skeletons: [], traps: [treasure b1], cemetery: []}
result: {verdict: legal, finished: false}
