// Rules, backtracking and unification.
parent(ann, bob). parent(bob, cy). parent(bob, di). parent(di, ed).
age(ann, 80). age(bob, 55). age(cy, 30). age(di, 28). age(ed, 3).

ancestor(X, Y) :- parent(X, Y).
ancestor(X, Y) :- parent(X, Z) & ancestor(Z, Y).
age_of_heir(Age) :- ancestor(ann, Who) & age(Who, Age).
dependent(X) :- age(X, Age) & (Age < 18 | Age >= 70).
childless(X) :- age(X, _) & not parent(X, _).
total([], 0).
total([Head | Tail], Sum) :- total(Tail, Rest) & Sum = Head + Rest.

!start.

+!start
    <- .findall(Age, age_of_heir(Age), Ages); .sort(Ages, Sorted); .print(Sorted);
       .count(dependent(_), Dependents); .print(Dependents);
       .count(childless(_), Childless); .print(Childless);
       ?total(Ages, Total); .print(Total);
       pair(A, f(B, [1, C])) = pair(1, f(two, [A, "three"])); .print(A, B, C);
       [First | Others] = [a, b, c, d]; .print(First, Others);
       if (not f(X, X) = f(1, 2) & f(1) \== f(2) & g(a) == g(a)) { .print("unifies as it should") }.
