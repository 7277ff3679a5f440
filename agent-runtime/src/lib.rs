//! Hosts Ecotone minds, in process or over gRPC.
