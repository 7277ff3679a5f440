//! Reads a stream's stanzas. Any agent can send a huge or deep one, so only the top of each is kept.

use std::io;

use rxml::{AsyncReader, AttrMap, Event, Namespace, Options, QName};
use tokio::io::AsyncBufRead;

/// Twice what prosody lets through from another server.
const MAX_TOKEN_BYTES: usize = 1 << 20;
const MAX_KEPT_BYTES: usize = 2 << 20;
/// Deep enough for the value of a form's field.
const MAX_KEPT_DEPTH: usize = 4;
const MAX_KEPT_ELEMENTS: usize = 1024;

pub struct Element {
    name: QName,
    attributes: AttrMap,
    pub text: String,
    pub children: Vec<Element>,
}

impl Element {
    pub fn name(&self) -> &str {
        self.name.1.as_str()
    }

    pub fn is(&self, name: &str, namespace: &str) -> bool {
        self.name() == name && self.name.0 == namespace
    }

    pub fn attribute<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.attributes.get(&Namespace::NONE, name).map(String::as_str)
    }

    pub fn child(&self, name: &str, namespace: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.is(name, namespace))
    }

    /// The cause, if this is an error or a failure.
    pub fn condition(&self) -> &str {
        self.children.iter().map(Self::name).find(|name| *name != "text").unwrap_or("nothing")
    }
}

pub struct Reader<R> {
    events: AsyncReader<R>,
    /// The stream's own element, and the open elements of the current stanza that are kept.
    open: Vec<Element>,
    /// How deep the reader is within elements that are not kept.
    skipped_depth: usize,
    elements: usize,
    bytes: usize,
}

impl<R: AsyncBufRead + Unpin> Reader<R> {
    pub fn new(input: R) -> Self {
        let options = Options { max_token_length: MAX_TOKEN_BYTES, ..Options::default() };
        let events = AsyncReader::with_options(input, options);
        Self { events, open: Vec::new(), skipped_depth: 0, elements: 0, bytes: 0 }
    }

    pub fn into_inner(self) -> R {
        self.events.into_inner().0
    }

    /// Returns the next stanza. This is cancel safe.
    pub async fn next(&mut self) -> io::Result<Element> {
        let closed = || io::Error::other("it closed the connection");
        loop {
            let event = self.events.read().await.map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => closed(),
                _ => error,
            });
            let event = event?.ok_or_else(closed)?;
            self.bytes = if self.open.len() > 1 { self.bytes + event.metrics().len() } else { 0 };
            let is_kept = self.skipped_depth == 0 && self.bytes <= MAX_KEPT_BYTES;
            match event {
                Event::StartElement(_, name, attributes)
                    if is_kept && self.open.len() <= MAX_KEPT_DEPTH && self.elements < MAX_KEPT_ELEMENTS =>
                {
                    self.elements += 1;
                    self.open.push(Element { name, attributes, text: String::new(), children: Vec::new() });
                }
                Event::StartElement(..) => self.skipped_depth += 1,
                Event::EndElement(_) if self.skipped_depth > 0 => self.skipped_depth -= 1,
                Event::EndElement(_) => match (self.open.pop(), self.open.as_mut_slice()) {
                    (Some(stanza), [_]) => {
                        self.elements = 0;
                        return Ok(stanza);
                    }
                    (Some(child), [.., parent]) => parent.children.push(child),
                    _ => return Err(closed()),
                },
                Event::Text(_, text) => {
                    if is_kept && let [_, .., element] = self.open.as_mut_slice() {
                        element.text.push_str(&text);
                    }
                }
                Event::XmlDeclaration(..) => {}
            }
        }
    }
}
