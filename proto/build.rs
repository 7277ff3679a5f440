//! Generates Rust from the .proto files: the messages and services, the tables' records, and the list of `Body`'s
//! fields. It compiles them with protox, so that building needs no protoc.
//!
//! `python/hatch_build.py` does the same for Python.

use std::{env, error::Error, fmt::Write, fs, path::PathBuf};

use prost::Message;
use protox::prost_reflect::{DescriptorPool, MessageDescriptor};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("proto");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-changed=proto");
    println!("cargo::metadata=dir={}", root.display());

    let services =
        ["agent", "avatar", "explain", "operator", "viewer"].map(|name| format!("ecotone/v1/{name}.proto"));
    let descriptors = protox::compile(services, [&root])?;
    fs::write(out.join("descriptors.bin"), descriptors.encode_to_vec())?;

    let specification = fs::read_to_string(root.join("ecotone/v1/agent.proto"))?;
    fs::write(out.join("records.rs"), records(&specification)?)?;

    // Each of these files calls a macro, which is defined where the file is included.
    let pool = DescriptorPool::from_file_descriptor_set(descriptors.clone())?;
    let body = pool.get_message_by_name("ecotone.v1.Body").ok_or("no message Body")?;
    let table = pool.get_message_by_name("ecotone.v1.PerceptTable").ok_or("no message PerceptTable")?;
    let fields = field_names(&body);
    let mut columns = field_names(&table);
    columns.retain(|name| fields.contains(name));
    fs::write(out.join("body_fields.rs"), format!("body_fields!({});", fields.join(", ")))?;
    fs::write(out.join("body_columns.rs"), format!("body_columns!({});", columns.join(", ")))?;

    tonic_prost_build::configure().btree_map(".").compile_fds(descriptors)?;
    Ok(())
}

fn field_names(message: &MessageDescriptor) -> Vec<String> {
    message.fields().map(|field| field.name().to_owned()).collect()
}

/// A struct for each comment of this form, and a constant for each bit that it names:
///
/// ```text
/// // AnimalRecord, of 40 bytes:
/// //   u64 id
/// //   u8 roles (bits 1: catchable, 2: threat)
/// ```
fn records(specification: &str) -> Result<String> {
    let mut code = String::new();
    let mut lines = specification.lines().map(str::trim).peekable();
    while let Some(line) = lines.next() {
        let heading = line.strip_prefix("// ").and_then(|text| text.strip_suffix(" bytes:"));
        let Some((record, size)) = heading.and_then(|text| text.split_once(", of ")) else { continue };
        let mut fields = String::new();
        while let Some(line) = lines.next_if(|line| line.starts_with("//   ")) {
            let words: Vec<_> = line.split_whitespace().collect();
            let [_, kind, name, ..] = words[..] else {
                return Err(format!("{record}: `{line}` is not a type and a name").into());
            };
            let kind = rust_type(kind)?;
            writeln!(fields, "    pub {name}: {kind},")?;
            if let Some((_, bits)) = line.trim_end_matches(')').split_once("(bits ") {
                for (value, name) in bits.split(", ").filter_map(|bit| bit.split_once(": ")) {
                    writeln!(code, "pub(super) const {}: {kind} = {value};", name.to_uppercase())?;
                }
            }
        }
        writeln!(code, "#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]\n#[repr(C)]")?;
        writeln!(code, "pub(super) struct {record} {{\n{fields}}}")?;
        writeln!(code, "const _: () = assert!(size_of::<{record}>() == {size});\n")?;
    }
    Ok(code)
}

fn rust_type(kind: &str) -> Result<&str> {
    match kind {
        "u8" | "u16" | "u32" | "u64" | "f32" => Ok(kind),
        "pair" => Ok("[f32; 2]"),
        "vec" => Ok("[f32; 3]"),
        _ => Err(format!("a record has no type `{kind}`").into()),
    }
}
