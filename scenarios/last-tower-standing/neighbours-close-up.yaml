title: Bo falls, and play goes on between Ann and Cy
# Ann's left-hand neighbour is now Cy. Then Cy falls too, which leaves Ann.
game: last-tower-standing
players: [Ann, Bo, Cy]
position:
  round: 5
  phase: march
  players:
    Ann: {skeletons: [R2 b2 left]}
    Bo: {tower: 1, skeletons: [T3 c2 down]}
    Cy: {houses: 1, skeletons: [T1 a4 down]}
moves:
  - Ann: draws T1 T1 T1
  - Cy: draws T5 T5 T5
  - round: 6
  - Ann: hero d4
  - Cy: hero d4
  - expect: {players: {Bo: {dropped-out: yes, cemetery: []}, Cy: {cemetery: [R2]}}}
result: {verdict: legal, finished: true, winners: [Ann], scores: {Ann: 46, Bo: null, Cy: null}}
