//! The rules of the protocol, against a real server over real gRPC.

mod access;
mod bench;
mod discovery;
mod operating;
mod playing;
mod sharing;
mod tables;
mod watching;
