title: A catapult can't be aimed at its owner
# It must throw at an opponent.
game: bad-bones
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: march
  players:
    Ann: {traps: [catapult b2], skeletons: [T2 b1 down]}
moves:
  - Ann: catapults b2 to Ann
result: {verdict: illegal, line: 11, rule: catapult-throws}
