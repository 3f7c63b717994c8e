title: A position can't have a character who has completed the mission
# It would have scored, and been replaced.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: play
  players:
    Ann: {character: adder Z4 H4 +2, evacuated: [H4], masks: [Z1, Z2, Z3, Z4]}
    Bo: {character: remover Z4 H5 +3}
    Cy: {character: peeker Z3 H6 +3}
result: {verdict: unreadable, rule: none-left-complete}
