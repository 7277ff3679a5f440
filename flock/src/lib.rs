//! The boid step of Ecotone, on the CPU and on the GPU.
