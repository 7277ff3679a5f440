//! The rules of the protocol, against a real server over real gRPC.

mod access;
mod avatars;
mod bench;
mod cameras;
mod discovery;
mod driver;
mod focusing;
mod inspecting;
mod mirror;
mod operating;
mod playing;
mod sharing;
mod steering;
mod tables;
mod watching;
