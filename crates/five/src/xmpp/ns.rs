//! XMPP's namespaces.

pub const BIND: &str = "urn:ietf:params:xml:ns:xmpp-bind";
pub const CLIENT: &str = "jabber:client";
pub const DATA_FORMS: &str = "jabber:x:data";
pub const DELAY: &str = "urn:xmpp:delay";
pub const DISCO_INFO: &str = "http://jabber.org/protocol/disco#info";
pub const LIMITS: &str = "urn:xmpp:stream-limits:0";
pub const PING: &str = "urn:xmpp:ping";
pub const REGISTER: &str = "jabber:iq:register";
pub const SASL: &str = "urn:ietf:params:xml:ns:xmpp-sasl";
pub const STANZA_ERRORS: &str = "urn:ietf:params:xml:ns:xmpp-stanzas";
pub const STREAMS: &str = "http://etherx.jabber.org/streams";
pub const TLS: &str = "urn:ietf:params:xml:ns:xmpp-tls";
