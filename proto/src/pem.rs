//! Reading the files that TLS needs.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use rustls_pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};

const MAX_FILE_BYTES: u64 = 4 << 20;

/// The text of a valid PEM file that holds what `label` names: a "CERTIFICATE" or a "PRIVATE KEY".
pub fn read_pem(path: &Path, label: &str) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, "it is larger than 4 MiB"));
    }
    decode_pem(&bytes, label).map_err(io::Error::other)
}

fn decode_pem(bytes: &[u8], label: &str) -> Result<String, String> {
    // A chain that was joined from several files may have byte-order marks inside.
    let text = ecotone_text::decode(bytes).replace('\u{feff}', "");
    let is_key = label == "PRIVATE KEY";
    let count =
        if is_key { count_blocks::<PrivateKeyDer>(&text) } else { count_blocks::<CertificateDer>(&text) };
    match count {
        Some(1..) => Ok(text),
        _ if is_key && text.contains("ENCRYPTED") => Err("it is not an unencrypted key".into()),
        None => Err("it is not valid PEM: a block is damaged or cut short".into()),
        Some(0) => Err(format!(
            "it has no line -----BEGIN {label}-----, so it is not the right PEM file, or is in UTF-16 with no \
             byte-order mark"
        )),
    }
}

/// `None` if any block is malformed.
fn count_blocks<T: PemObject>(text: &str) -> Option<usize> {
    let blocks: Result<Vec<T>, _> = T::pem_slice_iter(text.as_bytes()).collect();
    Some(blocks.ok()?.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn block(label: &str) -> String {
        format!("-----BEGIN {label}-----\r\nAQID\r\n-----END {label}-----\r\n")
    }

    #[test]
    fn a_chain_is_read_whole_however_it_was_saved() {
        let plain = block("CERTIFICATE");
        let marked = format!("\u{feff}{plain}").repeat(2);
        let files = [
            plain.repeat(2).into_bytes(),
            [b"Issuer: Soci\xe9t\xe9\n", plain.repeat(2).as_bytes()].concat(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            marked.into_bytes(),
        ];
        for file in files {
            let text = decode_pem(&file, "CERTIFICATE").unwrap();
            assert_eq!(count_blocks::<CertificateDer>(&text), Some(2), "{text}");
        }
    }

    #[test]
    fn a_key_may_be_in_any_of_the_three_formats() {
        for label in ["PRIVATE KEY", "RSA PRIVATE KEY", "EC PRIVATE KEY"] {
            assert_eq!(
                decode_pem(block(label).as_bytes(), "PRIVATE KEY"),
                Ok(block(label).replace('\r', ""))
            );
        }
    }

    #[test]
    fn a_file_that_cannot_be_used_is_refused_with_the_reason() {
        let certificate = block("CERTIFICATE");
        let unmarked_utf16 = certificate.chars().flat_map(|letter| [letter, '\0']).collect();
        let cases = [
            (block("PRIVATE KEY"), "CERTIFICATE", "no line -----BEGIN CERTIFICATE-----"),
            (block("ENCRYPTED PRIVATE KEY"), "PRIVATE KEY", "not an unencrypted key"),
            (certificate.replace("AQID", "AQéID"), "CERTIFICATE", "damaged"),
            (certificate[..33].into(), "CERTIFICATE", "cut short"),
            (unmarked_utf16, "CERTIFICATE", "byte-order mark"),
        ];
        for (text, label, expected) in cases {
            let error = decode_pem(text.as_bytes(), label).unwrap_err();
            assert!(error.contains(expected), "{error}");
        }
    }
}
