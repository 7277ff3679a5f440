// Lists, strings and the types of terms.
!start.

+!start
    <- .concat([1, 2], [], [3], List); .print(List);
       .concat("mea", "dow", Word); .length(Word, Letters); .length(List, Items); .print(Word, Letters, Items);
       .nth(1, List, Second); .min(List, Least); .max(List, Most); .print(Second, Least, Most);
       .sort(["b", "c", "a"], Sorted); .nth(0, Sorted, Front); .print(Front);
       for (.substring("an", "banana", Place)) { .print(Place) };
       if (.member(2, List) & not .member(4, List)) { .print("has two") };
       if (.atom(a) & .number(1) & .string("s") & .list([]) & .literal(f(x)) & .structure(f(x))) { .print("typed") };
       if (.ground(f([1])) & not .ground(f(_)) & not .atom(f(x)) & not .number(a)) { .print("and told apart") };
       .random(Draw);
       if (Draw >= 0 & Draw < 1) { .print("in range") }.
