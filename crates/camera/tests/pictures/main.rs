//! Takes pictures of small worlds, and reads them back.

mod damage;
mod determinism;
mod fruit;
mod ground_truth;
mod lens;
mod looks;
mod models;
mod panel;
mod photo;
mod scene;
