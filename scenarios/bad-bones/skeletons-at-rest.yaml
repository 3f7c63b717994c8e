title: A position can't have a skeleton resting on a dragon
# The dragon would have repelled it.
game: bad-bones
players: [Ann, Bo]
position:
  round: 3
  phase: hero
  players:
    Ann: {traps: [dragon b2], skeletons: [T2 b2 down]}
result: {verdict: unreadable, rule: skeletons-at-rest}
