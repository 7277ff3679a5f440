//! Serves the 3D page of an Ecotone world.
