title: The hero still moves one cell at most
# From c3, a1 is two cells away.
game: childrens-game
players: [Ann, Bo]
position: {round: 1, phase: hero}
moves:
  - Ann: hero a1
result: {verdict: illegal, line: 7, rule: hero-step}
