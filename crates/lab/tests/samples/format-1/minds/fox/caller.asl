{ include("$ecotone/pack.asl") }
!hail.
+!hail <- .broadcast(tell, here); .send(999, tell, lost); .wait(1450); !hail.
