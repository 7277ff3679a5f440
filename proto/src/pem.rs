//! Reading the files that TLS needs.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

const MAX_FILE: u64 = 4 << 20;

/// The text of a PEM file that holds at least one block whose label ends with `label`, such as "CERTIFICATE".
pub fn read_pem(path: &Path, label: &str) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, "it is larger than 4 MiB"));
    }
    // PEM is ASCII, so this undoes a byte-order mark and UTF-16 alike.
    let text: String = bytes.into_iter().filter(|&byte| matches!(byte, 1..=127)).map(char::from).collect();
    let begins = |line: &str| line.starts_with("-----BEGIN ") && line.contains(&format!("{label}-----"));
    if text.lines().any(begins) {
        Ok(text)
    } else {
        Err(io::Error::other(format!(
            "it has no line -----BEGIN {label}-----, so it is not the right PEM file"
        )))
    }
}
