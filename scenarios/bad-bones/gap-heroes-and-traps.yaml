title: No draw was noted, and Bo's hero still can't jump from b1 to e4
# The march never moves a hero, so its place is known on every line.
game: bad-bones
players: [Ann, Bo]
moves:
  - round: 1
  - Ann: hero d2; places catapult e5
  - Bo: hero b2; places wall a1 rising
  - round: 2
  - Ann: hero e2; places wall d1 rising
  - Bo: hero b1; places treasure b4
  - round: 3
  - Ann: hero d2; places dragon c1; repels T3 up; repels T4 right
  - Bo: hero e4; retrieves a1
result: {verdict: illegal, rule: hero-step, line: 14}
