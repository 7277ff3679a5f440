//! The limits on joining that agent clients and avatar clients share.

use tonic::Status;

/// How many clients of each of the two kinds a world takes.
pub(crate) const MAX_CLIENTS: usize = 1024;
const MAX_NAME_CHARS: usize = 64;
const MAX_KEY_BYTES: usize = 64;

pub(crate) fn check_key(key: &str) -> Result<(), Status> {
    if key.len() > MAX_KEY_BYTES {
        return Err(Status::invalid_argument(format!("a key has at most {MAX_KEY_BYTES} bytes")));
    }
    Ok(())
}

/// Removes control characters, since a client's name ends up on the operator's terminal.
pub(crate) fn printable_name(name: &str) -> String {
    name.chars().filter(|letter| !letter.is_control()).take(MAX_NAME_CHARS).collect()
}
