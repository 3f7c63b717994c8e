title: A hand is never more than three cards
# Each card drawn replaces one just played.
game: survival-begins
players: [Ann, Bo, Cy]
position: {round: 2, phase: play, players: {Ann: {hand: [H1, H2, H3, H4]}}}
result: {verdict: unreadable, line: 5, rule: hand-and-character}
