//! A CPU renderer for the cameras of Ecotone's avatars.
