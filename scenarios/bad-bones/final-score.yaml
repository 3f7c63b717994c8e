title: The printed scoring example comes to 19
# 8 for floors, 6 for houses, 2 for the damaged dragon, 1 for the damaged catapult and 2 for the wall.
game: bad-bones
players: [Ann, Bo]
position:
  round: 7
  phase: march
  players:
    Ann: {hero: b2, tower: 2, houses: 2, supply: [wall], traps: [dragon d2 damaged, catapult a4 damaged]}
    Bo: {hero: c3, tower: 1, skeletons: [T3 c2 down]}
result: {verdict: legal, finished: true, winners: [Ann], scores: {Ann: 19, Bo: null}}
