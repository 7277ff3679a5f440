// A fox that keeps a territory, stalks prey that it has lost, and gives up.

{ include("$ecotone/living.asl") }

!patrol.

// A territory that does not feed its fox is given up. It settles again where it next eats.
@leave_home
+!patrol : home(X, Z) & hunger(Level) & Level > 0.5 <- -home(X, Z); !patrol.

@turn_back
+!patrol : home(X, Z) & at(OwnX, OwnZ) & math.hypot(X - OwnX, Z - OwnZ) > 25
    <- walk(X - OwnX, Z - OwnZ, 3); !patrol.

@patrol
+!patrol <- wander(1); !patrol.

// A tree or a shore is in the way home.
-!patrol[outcome(blocked)] <- !sidestep; !patrol.
// The action came too late, or this mind has taken over in the middle of a meal.
-!patrol <- .wait(500); !patrol.

+!sidestep <- wander(1); wander(1); wander(1).
-!sidestep.

@hunt[priority(2)]
+!relieve(hunger) : not doing(drink) & not doing(court) & prey(Prey, X, Z, _) <- !chase(Prey, X, Z, 1).

@chase
+!chase(Prey, _, _, _)
    <- hunt(Prey);
       if (not home(_, _) & at(X, Z)) { +home(X, Z) }.

// Prey that has vanished is in a burrow or in the air. It may come back.
@stalk
-!chase(_, X, Z, Tries)[outcome(gone)] : Tries < 2
    <- go_to(X, Z);
       rest(2);
       if (prey(Prey, NewX, NewZ, _)) { !chase(Prey, NewX, NewZ, Tries + 1) }.

@give_up
-!chase(_, _, _, _).
