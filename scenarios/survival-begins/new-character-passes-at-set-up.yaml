title: Nobody passes at set-up
# A pick may be left out of the log, but not declined.
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: passes; takes adder Z2 H4 +2
result: {verdict: illegal, line: 6}
