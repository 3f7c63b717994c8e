title: Under 'disarms', no trap beside the treasure fires
# Skeletons stop on the wall, the catapult and the dragon, and face the treasure. The far wall fires as ever.
game: bad-bones
players: [Ann, Bo]
rulings: {treasure-lure: disarms}
position:
  round: 4
  phase: march
  players:
    Ann:
      traps: [treasure b2, wall b1 rising, catapult a2, dragon c2, wall e1 rising]
      skeletons: [L1 a1 right, L2, T3 c1 down, T5]
moves:
  - expect:
      players:
        Ann:
          skeletons: [L1 b1 down, L2 a2 right, T3 c2 left, T5 d1 left]
          traps: [treasure b2, wall b1 rising, catapult a2, dragon c2, wall e1 rising damaged]
result: {verdict: legal, finished: false}
