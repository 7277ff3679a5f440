//! The rules of the protocol, against a real server over real gRPC.

mod bench;
mod discovery;
mod operating;
mod playing;
mod watching;
