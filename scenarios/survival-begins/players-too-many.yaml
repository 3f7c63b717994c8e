title: Seven players are too many
# The game is for 3 to 6.
game: survival-begins
players: [Ann, Bo, Cy, Di, Ed, Flo, Gus]
options: {target: 8}
result: {verdict: unreadable}
