// A rabbit that remembers water and burrows, and warns others of hunters.

{ include("$ecotone/living.asl") }

desperate :- (hunger(Level) | thirst(Level)) & Level > 0.85.

!roam.

@roam
+!roam <- wander(1); !roam.
-!roam <- !pause; !roam.

// Over a slow link even a rest can fail, which must not be the end of roaming.
+!pause <- rest(1).
-!pause.

@graze[priority(2)]
+!relieve(hunger) : not doing(drink) & plant(X, Z) <- !eat(X, Z).

+!eat(X, Z) <- graze(X, Z).

// All that were beaten to a plant would go on in a heap to the next.
@scatter
-!eat(_, _) <- wander(1 + math.random(4)).

+burrow(X, Z) <- -+refuge(X, Z)[fades(300)].

@take_fright[priority(9)]
+threat(_, X, Z, Distance) : Distance < 5 & not .intend(escape) & not desperate
    <- .drop_intention(relieve(_));
       if (not danger(_, _)) {
           +danger(X, Z)[fades(8)];
           .send(kin, tell, danger(X, Z)[fades(8)]);
       }
       !escape.

@hide
+!escape : threat(_, HunterX, HunterZ, Distance) & Distance < 5 & not desperate
         & refuge(X, Z) & away(X, Z, Way) & Way < math.hypot(X - HunterX, Z - HunterZ)
    <- hide(X, Z, 1); !escape.

@flee
+!escape : threat(_, X, Z, Distance) & Distance < 5 & not desperate <- flee(X, Z, 1); !escape.

+!escape.

// The burrow was full.
-!escape : threat(_, X, Z, _) <- flee(X, Z, 2).
-!escape.

// A warning sends a rabbit with nothing better to do towards its burrow, before it sees the hunter itself.
@heed_warning[priority(1)]
+danger(HunterX, HunterZ)[source(Caller)] : Caller \== self & doing(walk) & refuge(X, Z) & away(X, Z, Way)
        & Way < math.hypot(X - HunterX, Z - HunterZ) & not .intend(take_cover(_, _))
    <- !take_cover(X, Z).

+!take_cover(X, Z) <- hide(X, Z, 3).
-!take_cover(_, _).
