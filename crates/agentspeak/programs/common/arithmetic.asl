// Numbers and comparisons.
!start.

+!start
    <- .print(1 + 2 * 3, " ", (1 + 2) * 3, " ", 10 - 4 - 3, " ", 7 / 2, " ", 7 div 2, " ", 7 mod 4);
       .print(2 ** 10, " ", 2 ** 3 ** 2, " ", -(3 - 5), " ", 0.1 + 0.2, " ", 1.5e3);
       X = 6; Y = X * X - 1; .print(Y);
       if (Y > X & X >= 6 & X <= 6 & 5 < X & X \== Y) { .print("ordered") };
       if ("apple" < "pear") { .print("alphabetical") }.
