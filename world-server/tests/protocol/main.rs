//! The rules of the protocol, against a real server over real gRPC.

mod access;
mod avatars;
mod bench;
mod cameras;
mod discovery;
mod driver;
mod operating;
mod playing;
mod sharing;
mod tables;
mod watching;
