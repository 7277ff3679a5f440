// Foxes that share out a hunt by contract net. The one that finds prey calls for proposals, and those that are free
// bid their distance. The two nearest are given a place on each flank, and the caller drives the prey between them.

flank(1, 1). flank(2, -1).
busy :- .intend(lead(_, _, _)) | .intend(cover(_, _, _, _)) | doing(hunt) | doing(drink).

@call_the_pack[priority(2)]
+!relieve(hunger) : not called & not busy & prey(Prey, X, Z, Distance) & Distance > 2
    <- +called[fades(20)]; !lead(Prey, X, Z).

@lead
+!lead(Prey, X, Z)
    <- .my_name(Me); ?time(Now); .concat("hunt_", Me, "_", Now, Hunt);
       .send(kin, cfp, ambush(X, Z), Hunt);
       rest(0.3);
       .setof(offer(Distance, Fox), bid(Fox, Distance), Offers);
       .abolish(bid(_, _));
       ?at(OwnX, OwnZ);
       for (.nth(Place, Offers, offer(_, Fox))) {
           if (flank(Place + 1, Side)) {
               // Beyond the prey, and to one side of the way that it will run.
               DX = (X - OwnX) / 2; DZ = (Z - OwnZ) / 2;
               .send(Fox, accept_proposal, ambush(X + DX - Side * DZ, Z + DZ + Side * DX), Hunt);
           } else {
               .send(Fox, reject_proposal, ambush(X, Z), Hunt);
           }
       }
       if (Offers \== []) { rest(2) }
       !chase(Prey, X, Z, 1).

@bid
+!kqml_received(Caller, cfp, ambush(X, Z), Hunt) : not busy & strain(0) & hunger(Level) & Level > 0.1 & away(X, Z, Way)
    <- .send(Caller, propose, Way, Hunt).

+!kqml_received(Fox, propose, Distance, _) <- +bid(Fox, Distance)[fades(1)].

@take_flank[priority(3)]
+!kqml_received(Caller, accept_proposal, ambush(X, Z), Hunt) : not busy <- !cover(Caller, Hunt, X, Z).
+!kqml_received(Caller, accept_proposal, _, Hunt) <- .send(Caller, failure, busy, Hunt).

@cover
+!cover(Caller, Hunt, X, Z)
    <- go_to(X, Z);
       .wait(prey(Prey, _, _, _), 4000);
       hunt(Prey);
       .send(Caller, inform, caught(Prey), Hunt).
-!cover(Caller, Hunt, _, _) <- .send(Caller, failure, escaped, Hunt).

// The plans above are tried before a lone fox's.
{ include("$ecotone/fox.asl") }
