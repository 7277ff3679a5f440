//! The Ecotone simulation: terrain, routes and ecology.
