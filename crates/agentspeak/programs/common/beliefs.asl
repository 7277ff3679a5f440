// Beliefs, annotations, strong negation, and their events.
colour(box, red)[sure(0.9)].
colour(ball, blue).
~heavy(ball).
count(0).

!start.

+!start
    <- ?colour(box, Colour)[sure(Degree)]; .print(Colour, Degree);
       ?~heavy(Light); .print(Light);
       if (not heavy(ball) & not ~heavy(box)) { .print("neither is known") };
       +colour(cup, green); ?colour(cup, Cup); .print(Cup);
       -colour(ball, _); .count(colour(_, _), Left); .print(Left);
       ?count(Old); -+count(Old + 1); ?count(New); .print(New);
       .findall(Thing, colour(Thing, _), Things); .sort([b, a, c], Letters); .length(Things, Many); .print(Many, Letters);
       +seen(1); +seen(2); .abolish(seen(_)); .count(seen(_), None); .print(None);
       +rang(bell).

+rang(What) <- .print("heard", What); -rang(What).
-rang(What) <- .print("forgot", What).
