//! The `ecotone` command.
fn main() {}
