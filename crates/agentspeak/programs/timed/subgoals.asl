// Plan selection, subgoals and arithmetic.
!start.

+!start <- !fibonacci(21, Value); .print(Value).

+!fibonacci(N, N) : N < 2.
+!fibonacci(N, Value) <- !fibonacci(N - 1, A); !fibonacci(N - 2, B); Value = A + B.
