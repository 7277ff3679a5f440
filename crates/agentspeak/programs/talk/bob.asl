+price(Price)[source(Seller)] <- .print(Seller, "asks", Price); .send(Seller, tell, accepted(Price)).
+!pay(Price)[source(Seller)] <- .print("pays", Seller); .send(Seller, tell, paid(Price)).
-price(Price) <- .print("the offer of", Price, "is off"); .broadcast(tell, thanks).
