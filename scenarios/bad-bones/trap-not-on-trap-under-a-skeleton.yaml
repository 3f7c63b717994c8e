title: A trap still fills its cell with a skeleton standing on it
# Under 'disarms', L1 has stopped on the wall beside the treasure.
game: bad-bones
players: [Ann, Bo]
rulings: {treasure-lure: disarms}
position:
  round: 3
  phase: trap
  players:
    Ann: {traps: [treasure b2, wall b1 rising], skeletons: [L1 b1 down]}
moves:
  - Ann: places catapult b1
result: {verdict: illegal, line: 12, rule: trap-not-on-trap}
