//! A model's JSON, and the bytes that it refers to.

use std::{
    borrow::Cow,
    cell::{Cell, OnceCell},
    path::Path,
};

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use gltf::json::{Index, buffer::View};

use super::{Result, root::Root};
use crate::decode::read_file;

/// The most bytes in a model and all the files that it refers to.
pub(super) const MAX_BYTES: usize = 256 << 20;
/// Parsed, JSON can take a hundred times its own size. Data in URIs does not, and is not counted.
const MAX_JSON_OBJECTS: usize = 500_000;

pub(super) struct Document<'a> {
    pub(super) root: Root,
    folder: &'a Path,
    /// The binary chunk of a .glb file.
    blob: Option<&'a [u8]>,
    buffers: Vec<OnceCell<Result<Cow<'a, [u8]>>>>,
    bytes_left: Cell<usize>,
}

/// Looks up something that the file refers to by number.
pub(super) fn item<'a, T>(list: &'a [T], index: Index<T>, what: &str) -> Result<&'a T> {
    list.get(index.value()).ok_or_else(|| format!("there is no {what} {}", index.value()))
}

impl<'a> Document<'a> {
    pub(super) fn new(bytes: &'a [u8], folder: &'a Path) -> Result<Self> {
        let (json, blob) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
        if json.iter().filter(|&&byte| byte == b'{').count() > MAX_JSON_OBJECTS {
            return Err(format!("its JSON has more than {MAX_JSON_OBJECTS} objects"));
        }
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let root = Root::parse(json)?;
        let buffers = root.buffers.iter().map(|_| OnceCell::new()).collect();
        Ok(Self { root, folder, blob, buffers, bytes_left: Cell::new(MAX_BYTES.saturating_sub(bytes.len())) })
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub(super) fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>)> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let uri = &item(&self.root.buffers, view.buffer, "buffer")?.uri;
        let buffer = self.buffers[view.buffer.value()].get_or_init(|| match uri {
            Some(uri) => self.fetch(uri).map(Cow::Owned),
            None => self.blob.map(Cow::Borrowed).ok_or_else(|| format!("buffer {} has no data", view.buffer)),
        });
        let rest = after(buffer.as_ref()?, view.byte_offset.map_or(0, |offset| offset.0));
        let bytes = usize::try_from(view.byte_length.0).ok().and_then(|length| rest.get(..length));
        let bytes = bytes.ok_or_else(|| format!("buffer view {index} runs past the end of its buffer"))?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0)))
    }

    /// The bytes of a data URI, or of a file by its path from the model's folder.
    pub(super) fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        if let Some(data) = uri.strip_prefix("data:") {
            let (_, text) = data.split_once(";base64,").ok_or("a data URI is not in base64")?;
            let bytes = STANDARD_NO_PAD.decode(text.trim_end_matches('='));
            return bytes.map_err(|error| format!("a data URI is damaged: {error}"));
        }
        let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        if path.starts_with('/') || path.split('/').next().is_some_and(|first| first.contains(':')) {
            return Err(format!("it refers to {uri:.200}, which is not a path from its own folder"));
        }
        let bytes = read_file(&self.folder.join(&path), self.bytes_left.get())
            .map_err(|cause| format!("cannot read {path:.200}: {cause}"))?;
        self.bytes_left.set(self.bytes_left.get().saturating_sub(bytes.len()));
        Ok(bytes)
    }
}

/// What is left after `offset` bytes, which is nothing if there are too few.
pub(super) fn after(bytes: &[u8], offset: u64) -> &[u8] {
    usize::try_from(offset).ok().and_then(|offset| bytes.get(offset..)).unwrap_or_default()
}

/// The JSON and the binary chunk of a .glb file.
fn chunks(file: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    fn chunk<'a>(bytes: &'a [u8], kind: &[u8; 4]) -> Option<(&'a [u8], &'a [u8])> {
        let (length, rest) = bytes.split_first_chunk()?;
        rest.strip_prefix(kind)?.split_at_checked(u32::from_le_bytes(*length) as usize)
    }
    if !after(file, 4).starts_with(&[2, 0, 0, 0]) {
        return Err("it is not version 2 of the .glb format".into());
    }
    let (json, rest) = chunk(after(file, 12), b"JSON").ok_or("its JSON chunk is missing or cut short")?;
    let blob = chunk(rest, b"BIN\0").map(|(blob, _)| blob);
    if blob.is_none() && after(rest, 4).starts_with(b"BIN\0") {
        return Err("its binary chunk is cut short".into());
    }
    Ok((json, blob))
}
