//! One runaway intention costs only itself.

use ecotone_agentspeak::Limits;

use crate::{run, society};

#[test]
fn a_runaway_is_dropped_by_name_and_the_others_go_on() {
    let steps = "100000 steps without a pause";
    let cases = [
        ("+!bad <- while (true) { }.", steps),
        ("+!bad <- !bad. -!bad <- !bad.", steps),
        ("+!bad <- .fail. -!bad <- !bad.", steps),
        ("+!bad <- !!bad.", steps),
        ("+!bad <- while (true) { .wait(true) }.", steps),
        ("+!bad <- +b. +b <- --b. -b <- ++b.", steps),
        ("+!bad <- .range(X, 1, 1e15) & X < 0.", steps),
        ("+!bad <- !bad; true.", "500 plans within one another"),
        ("+!bad <- ?p. p :- p.", "500 goals within one another"),
        ("+!bad <- X = f(X); .print(X).", "500 goals within one another"),
        ("+!bad <- X = [a | X]; .print(X).", "1000 parts in one term"),
        ("+!bad <- X = [a | X]; Y = [a | Y]; X = Y.", steps),
        ("+!bad <- for (.range(N, 1, 600)) { +n(N); .wait(1) }.", "500 beliefs"),
        (
            "+!bad <- .findall(N, .range(N, 1, 900), L); for (.range(N, 1, 20)) { +n(N, L) }.",
            "10000 parts in all beliefs",
        ),
        ("+!bad <- !grow(a). +!grow(X) <- !grow(f(X, X)).", "1000 parts in one term"),
        ("+!bad <- !grow(a). +!grow(X) <- !grow(f(X)).", "100 terms within one another"),
        ("+!bad <- !grow(\"ab\"). +!grow(X) <- .concat(X, X, Y); !grow(Y).", "1000 parts in one term"),
        ("+!bad <- for (.range(_, 1, 200)) { !!idle }. +!idle <- .wait(10).", "128 intentions"),
    ];
    for (plans, limit) in cases {
        let text = format!("!bad. !good. +!good <- .wait(2000); .print(fine). {plans}");
        let lines = society(&[&text, "!go. +!go <- .wait(3000); .print(too)."], Limits::CROWDED, false);
        assert!(lines[0].starts_with("warning: ") && lines[0].ends_with(limit), "{plans}: {lines:?}");
        assert!(lines[0].contains(" was dropped"), "{plans}: {lines:?}");
        assert_eq!(lines[lines.len() - 2..], ["fine", "b: too"], "{plans}");
    }
}

#[test]
fn a_tree_of_intentions_shares_one_budget() {
    let text = "!bad. !good. +!good <- .wait(5); .print(fine). +!bad <- .print(node); !!bad; !!bad.";
    let lines = society(&[text], Limits::CROWDED, false);
    let nodes = lines.iter().filter(|line| *line == "node").count();
    // Printing costs 100 steps.
    assert!((1000..5000).contains(&nodes), "{nodes}");
    assert!(lines.len() - nodes < 20, "warnings repeat");
    assert_eq!(lines.last().unwrap(), "fine");
}

#[test]
fn random_picks_each_item_of_a_list_and_none_of_an_empty_one() {
    let text = "!go. +!go : not .random([], _) <- .setof(X, .range(_, 1, 50) & .random([a, b, c], X), All); .print(All).";
    assert_eq!(run(text), "[a,b,c]");
}

#[test]
fn the_deepest_recursion_that_is_allowed_fits_any_stack() {
    let endless = [
        "?p. p :- p & true",
        "?p. p :- not p",
        "?p. p :- .count(p) > 0",
        "X = f(X); Y = f(Y); X = Y",
        "X = X + 1; X > 0",
    ];
    for body in endless {
        assert!(run(&format!("!go. +!go <- {body}.")).ends_with("100000 goals within one another"), "{body}");
    }
}

#[test]
fn a_goal_that_recurs_last_and_waits_can_go_on_for_ever() {
    let text =
        "!count(0). +!count(5000) <- .print(done). +!count(N) <- .wait(1); if (true) { !count(N + 1) }.";
    assert_eq!(society(&[text], Limits::CROWDED, false), ["done"]);
}
