//! Reports on folders that the real recorder wrote.

mod content;
mod damage;
mod support;
