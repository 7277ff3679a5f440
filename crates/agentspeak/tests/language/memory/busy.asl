// It holds every kind of state across turns. The golden blob is of this text, so any change to it changes that.
kind(early). kind(X) :- X = ruled. kind(late).
~sure(0.1, -2.5, 1e30, "text")[by(eye), source(other)].

!walk([a, b(_), "c", 4]). !count. !ask. !listen. !held. !boss. !formulas. !retry. !ring. !meddle.

+!walk([]) <- !!walk([1, 2, 3]).
+!walk([Step | Rest]) <- !stride(Step, Length); .print(Length, Rest); !walk(Rest); .print(back).
@stride[priority(1.5)]
+!stride(Step, Length) <- go(Step, Unknown); .random(Length); +>passed(Step)[fades(0.35)].
-!stride(_, 0)[outcome(Why)] <- .wait(100); .print(Why).
-passed(Step) <- .findall(Kind, kind(Kind), Kinds); .print(forgot, Step, Kinds).

+!count
    <- for (.member(N, [1, f(_), 3])) {
           +left(2);
           while (left(Left) & Left > 0) { Same = Other; .wait(150); Other = N; -+left(Left - 1); .print(Same) }
       }.

+!ask <- .send(self, askOne, slow(_), Slow); .send(self, askOne, never, Never, 250); .print(Slow, Never); !ask.
+?slow(Time) <- .wait(120); ?time(Time).
+?never <- .wait(700).

+!listen <- .wait({+threat(Id, _)}, 450, Waited); .wait(time(T) & T > 1 & not dark); .print(Id, Waited); !listen.
+threat(Id, Distance) <- +met(Id)[at(Distance)]; .print(came, Id).
-threat(Id, _) <- .print(went, Id).
+dark <- ?~sure(A, B, C, D)[by(E)]; .print(A, B, C, D, E).

+!held <- .suspend; .print(resumed).
+!boss <- !!later(_); .suspend(later(_)); .wait(500); !alone; .resume(later(_)); .resume(held); .send(_, tell, a).
@alone[atomic]
+!alone <- !!later(2); .wait(300).
+!later(X) <- .print(later, X).
+undelivered(To, _, _) <- .print(lost, To).

+!formulas
    <- Sum = -X + X * 2 ** X - math.abs(X / 1) div 1 mod 7; Marked = ~Literal[mark | More];
       Test = (not X < 0 & X <= 2 & X >= 2 & X > 1 & X == 2 & X \== 3 & Y = 1 & a =.. _ | .fail | jia.unknown);
       Deed = .wait(100); Events = [{-b}, {+!b}, {-!b}, {+?b}, {-?b}];
       .wait(200); X = 2; Literal = p; More = []; ?Test; Deed; .print(Sum, Marked, Events).

+!retry <- .wait(100); .fail.
-!retry[error(_)] <- !retry.

+!ring <- X = f(X); Y = [a | Y]; .wait(900); .print(X, Y).

+!meddle <- .wait(750); .print(.count(.desire(_)), .count(_)); .fail_goal(stride(_, _)); .succeed_goal(count); !meddle.
