!start.

+!start <- .wait(20); .send(bob, tell, price(5)).

+accepted(Price)[source(Buyer)] <- .print(Buyer, "accepts", Price); .send(Buyer, achieve, pay(Price)).
+paid(Price) <- .print("was paid", Price); .send(bob, untell, price(Price)).
+thanks[source(Buyer)] <- .print("thanked by", Buyer).
