title: Nobody sits at a showdown without a character
# A character may be left out of a position, which makes it unknown. It can't be none.
game: survival-begins
players: [Ann, Bo, Cy]
position: {round: 2, phase: showdown, players: {Ann: {character: none, table: [H4]}}}
result: {verdict: unreadable, line: 5, rule: hand-and-character}
