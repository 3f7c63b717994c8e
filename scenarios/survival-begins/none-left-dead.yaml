title: A position can't have a character alive under enough zombies
# It dies of zombies that add up to its two numbers, and is replaced.
game: survival-begins
players: [Ann, Bo, Cy]
position:
  round: 3
  phase: play
  players:
    Ann: {character: adder Z4 H4 +2, lured: [Z9, Z8]}
    Bo: {character: remover Z4 H5 +3}
    Cy: {character: peeker Z3 H6 +3}
result: {verdict: unreadable, rule: none-left-dead}
