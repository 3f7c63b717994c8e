title: A damaged trap that fires leaves the game, and an idle one stays as it is
# The wall on a1 and the catapult on e1 fire. Neither returns to the supply.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: march
  players:
    Ann:
      supply: []
      traps: [wall a1 falling damaged, catapult e1 damaged, wall a5 rising damaged, catapult e5]
      skeletons: [T1, T5]
moves:
  - expect: {players: {Ann: {supply: [], traps: [wall a5 rising damaged, catapult e5], skeletons: [T1 b1 right]}}}
result: {verdict: legal, finished: false, scores: {Ann: 34, Bo: 46}}
