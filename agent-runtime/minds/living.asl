// What any animal on foot needs: to drink, to remember where it did, and to breed.
//
// The goal relieve(Need) is raised for as long as a need is pressing, and is adopted when a plan applies.

away(X, Z, Way) :- at(OwnX, OwnZ) & Way = math.hypot(X - OwnX, Z - OwnZ).

!recall_first_drink.

// The young know where their mother drank.
+!recall_first_drink : last_drink(X, Z) <- +spring(X, Z)[fades(900)].
+!recall_first_drink.

@drink[priority(2)]
+!relieve(thirst) : water(X, Z) & not doing(hunt) <- !drink_at(X, Z).

@trek_to_water[priority(2)]
+!relieve(thirst) : thirst(Level) & Level > 0.45 & spring(X, Z) & not doing(hunt) <- !drink_at(X, Z).

+!drink_at(X, Z) <- drink(X, Z); -+spring(X, Z)[fades(900)].
-!drink_at(X, Z)[outcome(unreachable)] <- -spring(X, Z); wander(2).

@court[priority(2)]
+!relieve(urge) : mate(Male, _, _, _) <- court(Male).

// Whatever went wrong, another place may be better.
@move_on
-!relieve(_) <- wander(1).
