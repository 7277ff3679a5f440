//! What crosses between an Ecotone world and a mind.
