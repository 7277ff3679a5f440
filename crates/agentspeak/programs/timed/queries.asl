// Rules and backtracking: the ways of placing seven queens.
take(X, [X | Rest], Rest) :- true.
take(X, [Y | Others], [Y | Rest]) :- take(X, Others, Rest).

safe(_, _, []) :- true.
safe(Row, Gap, [Other | Others]) :- Row \== Other + Gap & Row \== Other - Gap & Next = Gap + 1 & safe(Row, Next, Others).

queens([], _) :- true.
queens(Rows, Placed) :- take(Row, Rows, Left) & safe(Row, 1, Placed) & queens(Left, [Row | Placed]).

!start.

+!start <- .count(queens([1, 2, 3, 4, 5, 6, 7], []), Ways); .print(Ways).
