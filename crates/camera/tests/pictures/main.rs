//! Takes pictures of small worlds, and reads them back.

mod damage;
mod fruit;
mod lens;
mod looks;
mod models;
mod panel;
mod photo;
mod repeating;
mod stage;
mod truth;
