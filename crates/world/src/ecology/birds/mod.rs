//! The ecology's side of flight. A flock computes how birds move, and all that crosses between the two is the flock
//! library's `Boid`.

mod boids;
mod fliers;
