title: The one floor falls in the last round
# Reaching round 10 is not enough.
game: bad-bones-solo
players: [Ann]
position: {round: 10, phase: march, players: {Ann: {skeletons: [T3 c2 down]}}}
result: {verdict: legal, finished: true, winners: [], scores: {Ann: null}}
