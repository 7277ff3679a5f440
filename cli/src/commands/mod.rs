//! One module for each command, or pair of small ones.

pub mod agents;
pub mod asl;
pub mod bench;
pub mod demo;
pub mod report;
pub mod run;
pub mod scenarios;
pub mod serve;
pub mod set;
pub mod view;
