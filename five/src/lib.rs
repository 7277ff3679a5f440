//! The XMPP bridge between FIVE's SPADE agents and an Ecotone world.
