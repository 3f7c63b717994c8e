title: Under 'disarms', an air-drop and the hero still work beside the treasure
# The dragon repels L1, and T1 walks into the hero, who stands on a catapult.
game: bad-bones
players: [Ann, Bo]
rulings: {treasure-lure: disarms}
position:
  round: 4
  phase: trap
  players:
    Ann: {hero: a2, traps: [treasure b2, catapult a2], skeletons: [L1 b1 down, T1 a1 down]}
moves:
  - Ann: places dragon b1; repels L1 right
  - expect: {players: {Ann: {skeletons: [L1 c1 down], traps: [treasure b2, catapult a2, dragon b1 damaged]}}}
result: {verdict: legal, finished: false}
