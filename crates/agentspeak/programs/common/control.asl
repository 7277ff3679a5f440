// Goals, contexts, labels, conditions and loops.
steps(0).

!start.

@main
+!start
    <- !factorial(10, Product); .print(Product);
       !classify(-1); !classify(0); !classify(7);
       for (.member(Item, [a, 2, "c"])) { .print("item", Item) };
       for (.range(3, Index)) {
           if (Index == 1) { .print("middle") } else { if (Index == 0) { .print("first") } else { .print("last") } }
       };
       while (steps(Steps) & Steps < 3) { .print("step", Steps); -+steps(Steps + 1) };
       .wait(10); .print("waited");
       !!finish.

+!factorial(0, 1).
+!factorial(N, Product) : N > 0 <- !factorial(N - 1, Smaller); Product = N * Smaller.

+!classify(N) : N < 0 <- .print(negative).
+!classify(0) <- .print(zero).
+!classify(N) <- .print(positive(N)).

+!finish <- .my_name(Name); .print("done", Name).
