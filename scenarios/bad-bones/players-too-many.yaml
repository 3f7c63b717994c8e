title: Seven players are too many
# The game is for 2 to 6.
game: bad-bones
players: [Ann, Bo, Cy, Di, Ed, Flo, Gus]
result: {verdict: unreadable}
