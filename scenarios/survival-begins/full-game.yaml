title: A whole game of Survival Begins, written down at each showdown
game: survival-begins
players: [Ann, Bo, Cy]    # the first conductor, then clockwise
moves:
  # Hands stay secret, so the log has no 'draws' or 'plays'. The cards' numbers are made up.
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +4

  # Humans lead 10 to 8, so the highest card wins. One Z8 kills Ann's character: 2 points for Cy.
  - round: 1
  - Ann: adds
  - Bo: removes Ann extra
  - Ann: shows H4
  - Bo: shows H6
  - Cy: shows Z8; lures Z8 to Ann
  - Ann: takes adder Z4 H6 +4

  # 8 against 8 counts as more zombies, so the lowest card wins: Ann's extra H2.
  - round: 2
  - Ann: adds; shows Z5 H2
  - Bo: shows Z3
  - Cy: shows H6
  - Ann: collects

  # Ann's card is removed unseen. Of two sevens, the zombie wins.
  - round: 3
  - Bo: removes Ann; shows H7
  - Cy: shows Z7; evacuates H7

  # The two highest cards are both human, so nobody wins.
  - round: 4
  - Ann: shows H5
  - Bo: shows H5
  - Cy: shows Z2

  # Three masks and the H7 complete Cy's mission: 4 points.
  - round: 5
  - Ann: shows Z6
  - Bo: shows Z4
  - Cy: shows H1; collects; takes remover Z3 H5 +3

  # Ann has had four masks since round 2, and the H9 completes her mission.
  - round: 6
  - Ann: shows H9
  - Bo: shows Z3
  - Cy: shows H2
  - Ann: evacuates H9; takes peeker Z4 H7 +4
  # An 'expect' is optional: it holds the replay to what was seen on the table.
  - expect: {players: {Ann: {score: 4}, Bo: {score: 0}, Cy: {score: 6}}}

  # Zombies lead, so Cy's Z2 wins. The reward may be anybody's card: Ann's Z9 kills Bo's character.
  - round: 7
  - Ann: shows Z9
  - Bo: shows H3
  - Cy: shows Z2; lures Z9 to Bo
  - Bo: takes adder Z3 H4 +3

  # Cy removes the card that Bo played, but the extra one is just the zombie that Cy needs: 12 points.
  - round: 8
  - Bo: adds
  - Cy: removes Bo
  - Ann: shows H4
  - Bo: shows Z7
  - Cy: shows H8; lures Z7 to Bo

# 'referee test' holds the log to this, and 'referee check' ignores it.
result: {verdict: legal, finished: true, winners: [Cy], scores: {Ann: 4, Bo: 0, Cy: 12}}
