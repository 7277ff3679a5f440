// A loop that changes beliefs.
count(0). sum(0).

!start.

+!start
    <- while (count(N) & N < 20000) { ?sum(Sum); -+sum(Sum + N mod 7); -+count(N + 1) };
       ?sum(Total); .print(Total).
