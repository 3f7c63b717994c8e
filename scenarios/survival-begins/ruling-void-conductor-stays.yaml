title: Under 'stays', the conductor stays after a void round
# Ann conducts again in round 2. That round has a winner, so Bo conducts round 3.
game: survival-begins
players: [Ann, Bo, Cy]
rulings: {void-conductor: stays}
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
  - round: 1
  - Ann: shows H5
  - Bo: shows H5
  - Cy: shows Z2
  - round: 2
  - expect: {conductor: Ann}
  - Ann: shows H1
  - Bo: shows H5
  - Cy: shows Z2
  - Bo: collects
  - round: 3
  - expect: {conductor: Bo}
result: {verdict: legal, finished: false}
