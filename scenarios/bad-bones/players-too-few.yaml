title: One player needs the solo rules
# They are the ruleset bad-bones-solo.
game: bad-bones
players: [Ann]
result: {verdict: unreadable}
