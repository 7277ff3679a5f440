//! The first pass: puts triangles, models and balls on a frame's canvas.

mod ball;
mod model;
mod triangle;

pub(crate) use self::{
    ball::Ball,
    model::Coat,
    triangle::{Corner, Weights},
};
