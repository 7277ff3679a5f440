//! What the lab makes of folders that the real recorder wrote. One binary holds all these tests, since each is a slow
//! link.

mod forged;
mod lives;
mod mangled;
mod report;
mod runs;
mod samples;
mod sweep;
mod viewing;
