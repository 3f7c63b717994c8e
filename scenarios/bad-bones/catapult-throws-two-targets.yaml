title: One catapult can't split its skeletons between opponents
# Both went to Bo with the first line.
game: bad-bones
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: march
  players:
    Ann: {traps: [catapult b2], skeletons: [T2 b1 down, L2 a2 right]}
moves:
  - Ann: catapults b2 to Bo
  - Ann: catapults b2 to Cy
result: {verdict: illegal, line: 12, rule: catapult-throws}
