//! The first pass: draws triangles, models and spheres on a frame's canvas.

mod model;
mod sphere;
mod triangle;

pub(crate) use self::{
    model::InstanceStyle,
    sphere::Sphere,
    triangle::{Barycentric, ProjectedVertex},
};
