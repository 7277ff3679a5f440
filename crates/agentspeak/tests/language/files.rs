//! Programs on disk: includes, encodings and limits.

use std::{fs, path::Path};

use ecotone_agentspeak::{Program, Sources, Vocabulary};

fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    fs::write(folder.join(name), bytes).unwrap();
}

fn load(folder: &Path, name: &str) -> Result<Program, String> {
    let sources = Sources::read(&folder.join(name));
    sources
        .and_then(|sources| Program::compile(&sources, &Vocabulary::default()))
        .map_err(|errors| errors.to_string())
}

/// With CRLF: in UTF-8 with a byte-order mark, in UTF-16 of both byte orders, and in Windows-1252.
fn as_windows_saves(text: &str) -> [Vec<u8>; 4] {
    let plain = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{plain}");
    [
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        plain.chars().map(|letter| letter as u8).collect(),
    ]
}

#[test]
fn includes_are_found_from_their_file_and_taken_once() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path();
    write(folder, "src/main.asl", "{ include(\"inc/b.asl\") }\na. { include(\"../d.asl\") }");
    write(folder, "src/inc/b.asl", "{ include(\"c.asl\") } { include(\"../main.asl\") } b.");
    write(folder, "src/inc/c.asl", "{ include(\"inc/b.asl\") } c.");
    write(folder, "d.asl", "d.");
    assert_eq!(load(folder, "src/main.asl").unwrap().counts(), [4, 0, 0, 0]);

    fs::remove_file(folder.join("d.asl")).unwrap();
    assert!(load(folder, "src/main.asl").unwrap_err().contains("main.asl:2:6: cannot include \"../d.asl\""));
}

#[test]
fn a_program_and_its_includes_are_the_same_in_every_encoding() {
    let main = "// Zorro común\n{ include(\"mis mentes/año.asl\") }\n!saludar(\"niño\").\n";
    let included = "+!saludar(Quién)\n    <- +conocí(Quién).\n";
    let expected = Sources::of("raíz.asl", main).with("mis mentes/año.asl", included);
    let home = tempfile::tempdir().unwrap();
    for (main, included) in
        as_windows_saves(main).into_iter().zip(as_windows_saves(included).into_iter().rev())
    {
        write(home.path(), "raíz.asl", main);
        write(home.path(), "mis mentes/año.asl", included);
        assert_eq!(Sources::read(&home.path().join("raíz.asl")).unwrap().files(), expected.files());
        assert_eq!(load(home.path(), "raíz.asl").unwrap().counts(), [0, 0, 1, 1]);
    }
}

#[test]
fn bytes_that_belie_their_byte_order_mark_are_refused_outside_a_comment() {
    let home = tempfile::tempdir().unwrap();
    write(home.path(), "a.asl", b"\xef\xbb\xbf// caf\xe9\nc(\"caf\xe9\").");
    assert!(load(home.path(), "a.asl").unwrap_err().contains("a.asl:2:3: this is not UTF-8"));
}

#[test]
fn the_limit_on_bytes_is_the_same_in_every_encoding() {
    let home = tempfile::tempdir().unwrap();
    // Each line has four bytes in UTF-8.
    for (lines, fits) in [(250_000, true), (250_001, false)] {
        for bytes in as_windows_saves("#é\n") {
            let (mark, line) = bytes.split_at(bytes.iter().position(|&byte| byte < 0x80).unwrap());
            write(home.path(), "a.asl", [mark, &line.repeat(lines)].concat());
            let refusal = load(home.path(), "a.asl").err();
            assert_eq!(refusal.map(|why| why.ends_with("at most 1000000 bytes")), (!fits).then_some(true));
        }
    }
}

#[test]
fn too_many_files_and_too_deep_includes_are_refused() {
    let home = tempfile::tempdir().unwrap();
    for number in 0..100 {
        write(home.path(), &format!("{number}.asl"), format!("{{ include(\"{}.asl\") }}", number + 1));
    }
    write(home.path(), "100.asl", "end.");
    assert!(load(home.path(), "0.asl").unwrap_err().contains("a program has at most 100 files"));
    assert!(load(home.path(), "79.asl").unwrap_err().contains("includes are nested more than 20 deep"));
    assert_eq!(load(home.path(), "80.asl").unwrap().counts(), [1, 0, 0, 0]);
}
