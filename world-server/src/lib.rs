//! Serves one Ecotone world over gRPC.
