title: The hero waits at the other portal
# The skeleton comes out under the hero, and goes to the bag.
game: portals
players: [Ann, Bo]
position:
  round: 3
  phase: march
  players:
    Ann: {hero: d5, traps: [portal b1, portal d5], skeletons: [L1 a1 right]}
moves:
  - expect: {players: {Ann: {skeletons: []}, Bo: {cemetery: []}}}
result: {verdict: legal, finished: false}
